# An Aurora Serverless v2 cluster whose credentials are in a secret.
Parameters:
  App: { Type: String }
  Env: { Type: String }
  Name: { Type: String }
Resources:
  ledgerSubnets:
    Type: AWS::RDS::DBSubnetGroup
    Properties:
      DBSubnetGroupDescription: Private subnets for the ledger
      SubnetIds: !Split [",", { "Fn::ImportValue": !Sub "${App}-${Env}-PrivateSubnets" }]
  ledgerClients:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: !Sub Lets ${Name} reach the ledger
      VpcId: { "Fn::ImportValue": !Sub "${App}-${Env}-VpcId" }
  ledgerFirewall:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Admits the ledger's clients
      VpcId: { "Fn::ImportValue": !Sub "${App}-${Env}-VpcId" }
      SecurityGroupIngress:
        - { IpProtocol: tcp, FromPort: 5432, ToPort: 5432, SourceSecurityGroupId: !Ref ledgerClients }
  ledgerSecret:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: The ledger's main user
      GenerateSecretString:
        SecretStringTemplate: '{"username": "bookkeeper"}'
        GenerateStringKey: password
        ExcludePunctuation: true
  ledgerSettings:
    Type: AWS::RDS::DBClusterParameterGroup
    Properties:
      Description: !Ref AWS::StackName
      Family: aurora-postgresql16
      Parameters: { client_encoding: UTF8, log_min_duration_statement: 500 }
  ledgerCluster:
    Type: AWS::RDS::DBCluster
    Properties:
      Engine: aurora-postgresql
      EngineVersion: "16.8"
      DatabaseName: ledger
      Port: 5432
      MasterUsername: !Sub "{{resolve:secretsmanager:${ledgerSecret}:SecretString:username}}"
      MasterUserPassword: !Sub "{{resolve:secretsmanager:${ledgerSecret}:SecretString:password}}"
      DBClusterParameterGroupName: !Ref ledgerSettings
      DBSubnetGroupName: !Ref ledgerSubnets
      VpcSecurityGroupIds: [!Ref ledgerFirewall]
      ServerlessV2ScalingConfiguration: { MinCapacity: 0.5, MaxCapacity: 8 }
  ledgerWriter:
    Type: AWS::RDS::DBInstance
    Properties:
      DBClusterIdentifier: !Ref ledgerCluster
      DBInstanceClass: db.serverless
      Engine: aurora-postgresql
      AvailabilityZone: !Select [0, !GetAZs ""]
  ledgerAttachment:
    Type: AWS::SecretsManager::SecretTargetAttachment
    Properties:
      SecretId: !Ref ledgerSecret
      TargetId: !Ref ledgerCluster
      TargetType: AWS::RDS::DBCluster
Outputs:
  ledgerSecret:
    Value: !Ref ledgerSecret
  ledgerClients:
    Value: !Ref ledgerClients
