# A private bucket like the one that `copilot storage init` makes, with the workload's access to it.
Parameters:
  App: { Type: String }
  Env: { Type: String }
  Name: { Type: String }
Resources:
  uploadsBucket:
    Type: AWS::S3::Bucket
    Properties:
      AccessControl: Private
      VersioningConfiguration: { Status: Enabled }
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: { SSEAlgorithm: AES256 }
      OwnershipControls:
        Rules: [{ ObjectOwnership: BucketOwnerEnforced }]
      PublicAccessBlockConfiguration: { BlockPublicAcls: true, BlockPublicPolicy: true }
      LifecycleConfiguration:
        Rules:
          - Id: Tidy
            Status: Enabled
            NoncurrentVersionExpirationInDays: 30
            AbortIncompleteMultipartUpload: { DaysAfterInitiation: 1 }
  uploadsBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref uploadsBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt uploadsBucket.Arn, !Sub "${uploadsBucket.Arn}/*"]
            Condition:
              Bool: { "aws:SecureTransport": false }
  uploadsAccessPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject]
            Resource: !Sub ${uploadsBucket.Arn}/*
Outputs:
  uploadsName:
    Value: !Ref uploadsBucket
  uploadsAccessPolicy:
    Value: !Ref uploadsAccessPolicy
