# Buckets that between them have every kind of configuration, and a key with an alias.
Parameters:
  App: { Type: String }
  Env: { Type: String }
  Name: { Type: String }
Resources:
  ArchiveKey:
    Type: AWS::KMS::Key
    Properties:
      Description: Encrypts the archive
      EnableKeyRotation: true
      RotationPeriodInDays: 180
      PendingWindowInDays: 14
  ArchiveKeyAlias:
    Type: AWS::KMS::Alias
    Properties:
      AliasName: !Sub alias/${App}-${Env}-${Name}-archive
      TargetKeyId: !GetAtt ArchiveKey.Arn
  SigningKey:
    Type: AWS::KMS::Key
    Properties: { KeySpec: HMAC_256, KeyUsage: GENERATE_VERIFY_MAC, Enabled: false }
  Plain:
    Type: AWS::S3::Bucket
  Replica:
    Type: AWS::S3::Bucket
    Properties:
      ObjectLockEnabled: true
      ObjectLockConfiguration:
        ObjectLockEnabled: Enabled
        Rule:
          DefaultRetention: { Mode: GOVERNANCE, Days: 30 }
      VersioningConfiguration: { Status: Enabled }
  Pages:
    Type: AWS::S3::Bucket
    Properties:
      AccessControl: PublicRead
      OwnershipControls:
        Rules: [{ ObjectOwnership: ObjectWriter }]
      PublicAccessBlockConfiguration: { BlockPublicAcls: false, BlockPublicPolicy: true }
      LoggingConfiguration:
        DestinationBucketName: !Ref Plain
        TargetObjectKeyFormat: { SimplePrefix: {} }
      CorsConfiguration:
        CorsRules:
          - AllowedMethods: [GET]
            AllowedOrigins: ["*"]
          - Id: uploads
            AllowedMethods: [PUT, POST]
            AllowedOrigins: ["https://example.com"]
            AllowedHeaders: ["*"]
            ExposedHeaders: [ETag]
            MaxAge: 600
      WebsiteConfiguration:
        IndexDocument: index.html
        ErrorDocument: missing.html
        RoutingRules:
          - RoutingRuleCondition: { KeyPrefixEquals: old/ }
            RedirectRule: { ReplaceKeyPrefixWith: new/, HttpRedirectCode: 301 }
  Arrivals:
    Type: AWS::SQS::Queue
  ArrivalsPolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref Arrivals]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { Service: s3.amazonaws.com }
            Action: sqs:SendMessage
            Resource: !GetAtt Arrivals.Arn
  ReplicationRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Principal: { Service: s3.amazonaws.com }, Action: "sts:AssumeRole" }
  Archive:
    Type: AWS::S3::Bucket
    DependsOn: ArrivalsPolicy
    Properties:
      BucketName: !Sub ${App}-${Env}-${Name}-archive
      Tags: [{ Key: purpose, Value: records }]
      AbacStatus: Enabled
      AccelerateConfiguration: { AccelerationStatus: Enabled }
      VersioningConfiguration: { Status: Enabled }
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - BucketKeyEnabled: true
            BlockedEncryptionTypes: { EncryptionType: [SSE-C] }
            ServerSideEncryptionByDefault:
              SSEAlgorithm: aws:kms
              KMSMasterKeyID: !GetAtt ArchiveKey.Arn
      LoggingConfiguration:
        DestinationBucketName: !Ref Plain
        LogFilePrefix: archive/
        TargetObjectKeyFormat:
          PartitionedPrefix: { PartitionDateSource: DeliveryTime }
      NotificationConfiguration:
        EventBridgeConfiguration: { EventBridgeEnabled: true }
        QueueConfigurations:
          - Event: s3:ObjectCreated:*
            Queue: !GetAtt Arrivals.Arn
            Filter:
              S3Key:
                Rules: [{ Name: prefix, Value: in/ }, { Name: suffix, Value: .csv }]
      LifecycleConfiguration:
        TransitionDefaultMinimumObjectSize: varies_by_storage_class
        Rules:
          - Id: Cool
            Status: Enabled
            Prefix: in/
            TagFilters: [{ Key: tier, Value: cold }]
            ObjectSizeGreaterThan: 1024
            ExpirationInDays: 400
            Transitions:
              - { StorageClass: STANDARD_IA, TransitionInDays: 30 }
              - { StorageClass: GLACIER, TransitionInDays: 90 }
            NoncurrentVersionTransition: { StorageClass: GLACIER, TransitionInDays: 7 }
            NoncurrentVersionExpiration: { NoncurrentDays: 60, NewerNoncurrentVersions: 2 }
          - Status: Disabled
            TagFilters: [{ Key: campaign, Value: spring }]
            ExpirationDate: "2031-01-01T00:00:00.000Z"
            Transition: { StorageClass: GLACIER, TransitionDate: "2030-01-01T00:00:00Z" }
          - { Id: Markers, Status: Enabled, ExpiredObjectDeleteMarker: true }
          - { Id: Small, Status: Enabled, ObjectSizeLessThan: 64, ExpirationInDays: 1 }
      ReplicationConfiguration:
        Role: !GetAtt ReplicationRole.Arn
        Rules:
          - Id: Everything
            Status: Enabled
            Priority: 1
            Filter: {}
            DeleteMarkerReplication: { Status: Enabled }
            Destination: { Bucket: !GetAtt Replica.Arn }
          - Id: Urgent
            Status: Enabled
            Priority: 2
            Filter:
              And: { Prefix: in/, TagFilters: [{ Key: urgent, Value: "yes" }] }
            DeleteMarkerReplication: { Status: Disabled }
            SourceSelectionCriteria:
              SseKmsEncryptedObjects: { Status: Enabled }
            Destination:
              Bucket: !GetAtt Replica.Arn
              StorageClass: STANDARD_IA
              EncryptionConfiguration: { ReplicaKmsKeyID: !GetAtt ArchiveKey.Arn }
              Metrics: { Status: Enabled, EventThreshold: { Minutes: 15 } }
              ReplicationTime: { Status: Enabled, Time: { Minutes: 15 } }
      MetricsConfigurations:
        - Id: All
        - { Id: Cold, Prefix: in/, TagFilters: [{ Key: tier, Value: cold }] }
      IntelligentTieringConfigurations:
        - Id: Deep
          Status: Enabled
          Prefix: old/
          Tierings: [{ AccessTier: DEEP_ARCHIVE_ACCESS, Days: 180 }]
      InventoryConfigurations:
        - Id: Weekly
          Enabled: true
          IncludedObjectVersions: Current
          ScheduleFrequency: Weekly
          Prefix: in/
          OptionalFields: [Size, ETag]
          Destination: { BucketArn: !GetAtt Plain.Arn, Format: CSV, Prefix: inventory }
      AnalyticsConfigurations:
        - Id: Access
          TagFilters: [{ Key: tier, Value: cold }]
          StorageClassAnalysis:
            DataExport:
              OutputSchemaVersion: V_1
              Destination: { BucketArn: !GetAtt Plain.Arn, Format: CSV }
