# An environment's caches: one of each kind that ElastiCache has.
Parameters:
  App: { Type: String }
  Env: { Type: String }
  Subnets: { Type: CommaDelimitedList }
  Group: { Type: String }
Resources:
  CacheSubnets:
    Type: AWS::ElastiCache::SubnetGroup
    Properties:
      Description: Where the caches run
      SubnetIds: !Ref Subnets
  CacheSettings:
    Type: AWS::ElastiCache::ParameterGroup
    Properties:
      CacheParameterGroupFamily: redis7
      Description: Evict any key
      Properties:
        maxmemory-policy: allkeys-lru
        timeout: 0 # the default
  CacheLogs:
    Type: AWS::Logs::LogGroup
  Sessions:
    Type: AWS::ElastiCache::ReplicationGroup
    Properties:
      ReplicationGroupId: !Sub ${App}-${Env}-Sessions
      ReplicationGroupDescription: Sessions, behind a token
      Engine: redis
      EngineVersion: "7.1"
      CacheNodeType: cache.t4g.small
      NumCacheClusters: 2
      AutomaticFailoverEnabled: true
      MultiAZEnabled: true
      AtRestEncryptionEnabled: true
      TransitEncryptionEnabled: true
      AuthToken: "{{resolve:secretsmanager:addon-token}}"
      CacheSubnetGroupName: !Ref CacheSubnets
      CacheParameterGroupName: !Ref CacheSettings
      SecurityGroupIds: [!Ref Group]
      Port: 6380
      PreferredMaintenanceWindow: Tue:03:00-Tue:04:00
      SnapshotRetentionLimit: 3
      SnapshotWindow: 01:00-02:00
      NotificationTopicArn: !Sub arn:aws:sns:${AWS::Region}:${AWS::AccountId}:operations
      LogDeliveryConfigurations:
        - LogType: slow-log
          LogFormat: json
          DestinationType: cloudwatch-logs
          DestinationDetails: { CloudWatchLogsDetails: { LogGroup: !Ref CacheLogs } }
  Rankings:
    Type: AWS::ElastiCache::ReplicationGroup
    Properties:
      ReplicationGroupDescription: Rankings, in shards, for a group of users
      Engine: valkey
      CacheNodeType: cache.t4g.micro
      NumNodeGroups: 2
      ReplicasPerNodeGroup: 1
      TransitEncryptionEnabled: true
      UserGroupIds: [readers]
      CacheSubnetGroupName: !Ref CacheSubnets
  Locks:
    Type: AWS::ElastiCache::CacheCluster
    Properties:
      Engine: redis
      EngineVersion: 6.x
      CacheNodeType: cache.t3.micro
      NumCacheNodes: 1
      AutoMinorVersionUpgrade: false
      SnapshotRetentionLimit: 1
      NotificationTopicArn: !Sub arn:aws:sns:${AWS::Region}:${AWS::AccountId}:operations
      CacheSubnetGroupName: !Ref CacheSubnets
      VpcSecurityGroupIds: [!Ref Group]
  Pages:
    Type: AWS::ElastiCache::CacheCluster
    Properties:
      ClusterName: !Sub ${App}-${Env}-pages
      Engine: memcached
      CacheNodeType: cache.t3.micro
      NumCacheNodes: 2
      AZMode: cross-az
      CacheSubnetGroupName: !Ref CacheSubnets
  Quotes:
    Type: AWS::ElastiCache::ServerlessCache
    Properties:
      ServerlessCacheName: !Sub ${App}-${Env}-quotes
      Engine: valkey
      SubnetIds: !Ref Subnets
      SecurityGroupIds: [!Ref Group]
      SnapshotRetentionLimit: 2
      CacheUsageLimits:
        DataStorage: { Maximum: 5, Unit: GB }
        ECPUPerSecond: { Maximum: 4000 }
Outputs:
  SessionsAddress:
    Value: !Sub ${Sessions.PrimaryEndPoint.Address}:${Sessions.PrimaryEndPoint.Port}
