# A user's own custom resource, and a function that uses what it made.
Parameters:
  App: { Type: String }
  Env: { Type: String }
  Name: { Type: String }
Resources:
  SeederRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Principal: { Service: lambda.amazonaws.com }, Action: "sts:AssumeRole" }
  Seeds:
    Type: AWS::S3::Bucket
  Seeder:
    Type: AWS::Lambda::Function
    Properties:
      Role: !GetAtt SeederRole.Arn
      Runtime: nodejs20.x
      Handler: index.handler
      Code: { ZipFile: "exports.handler = async () => {};" }
  Seed:
    Type: Custom::Seed
    Properties:
      ServiceToken: !GetAtt Seeder.Arn
      Bucket: !Ref Seeds
  SeedReader:
    Type: AWS::Lambda::Function
    Properties:
      Role: !GetAtt SeederRole.Arn
      Runtime: nodejs20.x
      Handler: index.handler
      Code: { ZipFile: "exports.handler = async () => {};" }
      Environment:
        Variables:
          SEED: !Ref Seed
          BUCKET: !GetAtt Seeds.Arn
