# A custom event bus with a rule for each kind of target, and a topic with its own subscriptions.
Parameters:
  App: { Type: String }
  Env: { Type: String }
  Name: { Type: String }
Resources:
  Bus:
    Type: AWS::Events::EventBus
    Properties:
      Name: !Sub ${App}-${Env}-${Name}
      Description: Orders
      DeadLetterConfig: { Arn: !GetAtt Undelivered.Arn }
      Policy:
        Version: "2012-10-17"
        Statement:
          - Sid: Partner
            Effect: Allow
            Principal: { AWS: "arn:aws:iam::111122223333:root" }
            Action: events:PutEvents
            Resource: !Sub arn:aws:events:${AWS::Region}:${AWS::AccountId}:event-bus/${App}-${Env}-${Name}
  Undelivered:
    Type: AWS::SQS::Queue
  Audit:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${App}-${Env}-${Name}-audit
  DeliveryRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { Service: [events.amazonaws.com, sns.amazonaws.com] }
            Action: sts:AssumeRole
  Notices:
    Type: AWS::SNS::Topic
    Properties:
      Subscription:
        - { Protocol: sqs, Endpoint: !GetAtt Audit.Arn }
      DeliveryStatusLogging:
        - Protocol: sqs
          SuccessFeedbackRoleArn: !GetAtt DeliveryRole.Arn
          SuccessFeedbackSampleRate: "10"
        - { Protocol: http/s, FailureFeedbackRoleArn: !GetAtt DeliveryRole.Arn }
      DataProtectionPolicy:
        Name: no-cards
        Version: "2021-06-01"
        Statement:
          - DataDirection: Inbound
            Principal: ["*"]
            DataIdentifier: ["arn:aws:dataprotection::aws:data-identifier/CreditCardNumber"]
            Operation: { Deny: {} }
  FailureNotices:
    Type: AWS::SNS::Subscription
    Properties:
      TopicArn: !Ref Notices
      Protocol: sqs
      Endpoint: !GetAtt Undelivered.Arn
      RawMessageDelivery: true
      FilterPolicyScope: MessageBody
      FilterPolicy: { state: [failed] }
      RedrivePolicy: { deadLetterTargetArn: !GetAtt Audit.Arn }
  Placed:
    Type: AWS::Events::Rule
    Properties:
      EventBusName: !GetAtt Bus.Arn
      EventPattern: { source: [shop], detail-type: [placed] }
      Targets:
        - Id: notify
          Arn: !Ref Notices
          InputTransformer:
            InputPathsMap: { order: $.detail.id }
            InputTemplate: '"Order <order> was placed"'
          RetryPolicy: { MaximumRetryAttempts: 3, MaximumEventAgeInSeconds: 600 }
          DeadLetterConfig: { Arn: !GetAtt Undelivered.Arn }
        - Id: invoice
          Arn: !Sub
            - arn:aws:ecs:${AWS::Region}:${AWS::AccountId}:cluster/${Cluster}
            - Cluster: { "Fn::ImportValue": !Sub "${App}-${Env}-ClusterId" }
          RoleArn: !GetAtt DeliveryRole.Arn
          Input: '{"containerOverrides": []}'
          EcsParameters:
            TaskDefinitionArn: !Sub arn:aws:ecs:${AWS::Region}:${AWS::AccountId}:task-definition/invoice:3
            PlatformVersion: LATEST
            PropagateTags: TASK_DEFINITION
            EnableECSManagedTags: true
            TagList: [{ Key: job, Value: invoice }]
            CapacityProviderStrategy: [{ CapacityProvider: FARGATE_SPOT, Weight: 1 }]
            NetworkConfiguration:
              AwsVpcConfiguration:
                AssignPublicIp: ENABLED
                Subnets: !Split [",", { "Fn::ImportValue": !Sub "${App}-${Env}-PublicSubnets" }]
        - Id: pack
          Arn: !Sub arn:aws:batch:${AWS::Region}:${AWS::AccountId}:job-queue/packing
          RoleArn: !GetAtt DeliveryRole.Arn
          BatchParameters:
            JobDefinition: pack
            JobName: pack
            ArrayProperties: { Size: 4 }
            RetryStrategy: { Attempts: 2 }
        - Id: partner
          Arn: !Sub arn:aws:execute-api:${AWS::Region}:${AWS::AccountId}:a1b2c3/live/POST/orders/*
          HttpParameters:
            PathParameterValues: [$.detail.id]
            HeaderParameters: { X-Source: shop }
            QueryStringParameters: { notify: "yes" }
  Closed:
    Type: AWS::Events::Rule
    Properties:
      EventBusName: !Ref Bus
      State: DISABLED
      EventPattern: { source: [shop], detail-type: [closed] }
      Targets:
        - Id: totals
          Arn: !Sub arn:aws:redshift:${AWS::Region}:${AWS::AccountId}:cluster:sales
          RoleArn: !GetAtt DeliveryRole.Arn
          RedshiftDataParameters: { Database: sales, DbUser: shop, Sql: CALL totals() }
        - Id: tills
          Arn: !Sub arn:aws:ssm:${AWS::Region}:${AWS::AccountId}:document/close-tills
          RoleArn: !GetAtt DeliveryRole.Arn
          RunCommandParameters:
            RunCommandTargets: [{ Key: "tag:role", Values: [till] }]
        - Id: forecast
          Arn: !Sub arn:aws:sagemaker:${AWS::Region}:${AWS::AccountId}:pipeline/forecast
          RoleArn: !GetAtt DeliveryRole.Arn
          SageMakerPipelineParameters:
            PipelineParameterList: [{ Name: days, Value: "7" }]
        - Id: screens
          Arn: !Sub arn:aws:appsync:${AWS::Region}:${AWS::AccountId}:endpoints/graphql-api/screens
          RoleArn: !GetAtt DeliveryRole.Arn
          AppSyncParameters: { GraphQLOperation: "mutation { close }" }
