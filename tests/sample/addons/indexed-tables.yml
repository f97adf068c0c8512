# DynamoDB tables with indexes and every optional feature.
Parameters:
  App: { Type: String }
  Env: { Type: String }
  Name: { Type: String }
Resources:
  sessions:
    Type: AWS::DynamoDB::Table
    Properties:
      BillingMode: PAY_PER_REQUEST
      TableClass: STANDARD_INFREQUENT_ACCESS
      DeletionProtectionEnabled: true
      OnDemandThroughput: { MaxReadRequestUnits: 500, MaxWriteRequestUnits: 100 }
      AttributeDefinitions:
        - { AttributeName: user, AttributeType: S }
        - { AttributeName: started, AttributeType: "N" }
        - { AttributeName: device, AttributeType: S }
      KeySchema:
        - { AttributeName: user, KeyType: HASH }
        - { AttributeName: started, KeyType: RANGE }
      LocalSecondaryIndexes:
        - IndexName: by-device
          KeySchema:
            - { AttributeName: user, KeyType: HASH }
            - { AttributeName: device, KeyType: RANGE }
          Projection: { ProjectionType: INCLUDE, NonKeyAttributes: [locale, address] }
      GlobalSecondaryIndexes:
        - IndexName: devices
          KeySchema:
            - { AttributeName: device, KeyType: HASH }
            - { AttributeName: started, KeyType: RANGE }
          Projection: { ProjectionType: KEYS_ONLY }
      TimeToLiveSpecification: { AttributeName: expires, Enabled: true }
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true, RecoveryPeriodInDays: 14 }
      StreamSpecification: { StreamViewType: NEW_AND_OLD_IMAGES }
      SSESpecification: { SSEEnabled: true }
      ResourcePolicy:
        PolicyDocument:
          Version: "2012-10-17"
          Statement:
            - { Effect: Deny, Principal: "*", Action: "dynamodb:Scan", Resource: "*" }
  prices:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: !Sub ${App}-${Env}-${Name}-prices
      ProvisionedThroughput: { ReadCapacityUnits: 5, WriteCapacityUnits: 2 }
      AttributeDefinitions:
        - { AttributeName: product, AttributeType: S }
        - { AttributeName: brand, AttributeType: S }
      KeySchema:
        - { AttributeName: product, KeyType: HASH }
      GlobalSecondaryIndexes:
        - IndexName: brands
          KeySchema:
            - { AttributeName: brand, KeyType: HASH }
          Projection: { ProjectionType: ALL }
          ProvisionedThroughput: { ReadCapacityUnits: 3, WriteCapacityUnits: 1 }
      TimeToLiveSpecification: { AttributeName: expires, Enabled: false }
Outputs:
  sessionsStream:
    Value: !GetAtt sessions.StreamArn
