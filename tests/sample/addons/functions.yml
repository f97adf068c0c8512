# A user's own functions, with each way of calling one.
Parameters:
  App: { Type: String }
  Env: { Type: String }
  Name: { Type: String }
Resources:
  MailerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Principal: { Service: lambda.amazonaws.com }, Action: "sts:AssumeRole" }
  MailerGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: The mailer
      VpcId: { "Fn::ImportValue": !Sub "${App}-${Env}-VpcId" }
  Outbox:
    Type: AWS::SQS::Queue
    Properties:
      MaximumMessageSize: 2048
      ReceiveMessageWaitTimeSeconds: 20
      SqsManagedSseEnabled: false
      RedrivePolicy: { deadLetterTargetArn: !GetAtt Bounced.Arn, maxReceiveCount: "3" }
  Bounced:
    Type: AWS::SQS::Queue
    Properties:
      RedriveAllowPolicy: { redrivePermission: allowAll }
  Mailer:
    Type: AWS::Lambda::Function
    Properties:
      Description: Sends mail
      Role: !GetAtt MailerRole.Arn
      Runtime: python3.12
      Handler: index.handler
      Architectures: [arm64]
      MemorySize: 256
      Timeout: 20
      ReservedConcurrentExecutions: 5
      RecursiveLoop: Allow
      RuntimeManagementConfig: { UpdateRuntimeOn: FunctionUpdate }
      EphemeralStorage: { Size: 1024 }
      TracingConfig: { Mode: Active }
      LoggingConfig: { LogFormat: JSON, ApplicationLogLevel: WARN }
      DeadLetterConfig: { TargetArn: !GetAtt Bounced.Arn }
      VpcConfig:
        SecurityGroupIds: [!Ref MailerGroup]
        SubnetIds: !Split [",", { "Fn::ImportValue": !Sub "${App}-${Env}-PrivateSubnets" }]
      Environment:
        Variables:
          OUTBOX: !Ref Outbox
          SENDER: orders@example.com
      Code:
        ZipFile: |
          def handler(event, context):
              return {"batchItemFailures": []}
  MailerSource:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref Mailer
      EventSourceArn: !GetAtt Outbox.Arn
      MaximumBatchingWindowInSeconds: 5
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: { MaximumConcurrency: 2 }
      FilterCriteria:
        Filters: [{ Pattern: '{"body": {"kind": ["receipt"]}}' }]
  MailerVersion:
    Type: AWS::Lambda::Version
    Properties:
      FunctionName: !Ref Mailer
  MailerLive:
    Type: AWS::Lambda::Alias
    Properties:
      Name: live
      FunctionName: !GetAtt Mailer.Arn
      FunctionVersion: !GetAtt MailerVersion.Version
      ProvisionedConcurrencyConfig: { ProvisionedConcurrentExecutions: 1 }
  MailerForAccount:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref MailerLive
      Action: lambda:InvokeFunction
      Principal: !Ref AWS::AccountId
  Webhook:
    Type: AWS::Lambda::Function
    Properties:
      Role: !GetAtt MailerRole.Arn
      PackageType: Image
      ImageConfig: { Command: [app.handler], WorkingDirectory: /srv }
      Code:
        ImageUri: !Sub ${AWS::AccountId}.dkr.ecr.${AWS::Region}.amazonaws.com/webhook:1
  WebhookUrl:
    Type: AWS::Lambda::Url
    Properties:
      TargetFunctionArn: !GetAtt Webhook.Arn
      AuthType: NONE
      Cors: { AllowOrigins: ["https://example.com"], AllowMethods: [POST], MaxAge: 60 }
  WebhookForAnyone:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !GetAtt Webhook.Arn
      Action: lambda:InvokeFunctionUrl
      Principal: "*"
      FunctionUrlAuthType: NONE
