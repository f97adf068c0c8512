# A distribution that sets most of what it can, with its policies and signing keys.
Parameters:
  App: { Type: String }
  Env: { Type: String }
  Name: { Type: String }
Resources:
  SigningKey:
    Type: AWS::CloudFront::PublicKey
    Properties:
      PublicKeyConfig:
        Name: !Sub ${App}-${Env}-downloads
        CallerReference: downloads
        EncodedKey: |
          -----BEGIN PUBLIC KEY-----
          c2FtcGxl
          -----END PUBLIC KEY-----
  Signers:
    Type: AWS::CloudFront::KeyGroup
    Properties:
      KeyGroupConfig: { Name: !Sub "${App}-${Env}-signers", Items: [!Ref SigningKey] }
  Caching:
    Type: AWS::CloudFront::CachePolicy
    Properties:
      CachePolicyConfig:
        Name: !Sub ${App}-${Env}-by-language
        MinTTL: 0
        DefaultTTL: 60
        MaxTTL: 600
        ParametersInCacheKeyAndForwardedToOrigin:
          EnableAcceptEncodingGzip: true
          CookiesConfig: { CookieBehavior: none }
          HeadersConfig: { HeaderBehavior: whitelist, Headers: [Accept-Language] }
          QueryStringsConfig: { QueryStringBehavior: whitelist, QueryStrings: [page, size] }
  Forwarding:
    Type: AWS::CloudFront::OriginRequestPolicy
    Properties:
      OriginRequestPolicyConfig:
        Name: !Sub ${App}-${Env}-session
        CookiesConfig: { CookieBehavior: whitelist, Cookies: [session] }
        HeadersConfig: { HeaderBehavior: none }
        QueryStringsConfig: { QueryStringBehavior: all }
  Downloads:
    Type: AWS::CloudFront::Distribution
    Properties:
      DistributionConfig:
        Enabled: true
        Comment: Downloads <&> "more"
        DefaultRootObject: index.html
        HttpVersion: http2and3
        PriceClass: PriceClass_100
        Logging: { Bucket: logs.s3.amazonaws.com, Prefix: downloads/ }
        Restrictions:
          GeoRestriction: { RestrictionType: whitelist, Locations: [CA, US] }
        CustomErrorResponses:
          - { ErrorCode: 404, ResponseCode: 200, ResponsePagePath: /404.html, ErrorCachingMinTTL: 5 }
        Origins:
          - Id: main
            DomainName: files.example.org
            OriginPath: /v1
            ConnectionAttempts: 2
            OriginShield: { Enabled: true, OriginShieldRegion: us-west-2 }
            OriginCustomHeaders: [{ HeaderName: X-From, HeaderValue: edge }]
            CustomOriginConfig: { OriginProtocolPolicy: https-only, OriginSSLProtocols: [TLSv1.2] }
          - Id: spare
            DomainName: spare.s3.us-west-2.amazonaws.com
            S3OriginConfig: { OriginAccessIdentity: origin-access-identity/cloudfront/E1SAMPLE }
        OriginGroups:
          Quantity: 1
          Items:
            - Id: either
              FailoverCriteria:
                StatusCodes: { Quantity: 2, Items: [500, 503] }
              Members: { Quantity: 2, Items: [{ OriginId: main }, { OriginId: spare }] }
        DefaultCacheBehavior:
          TargetOriginId: either
          ViewerProtocolPolicy: https-only
          CachePolicyId: !Ref Caching
          OriginRequestPolicyId: !Ref Forwarding
          TrustedKeyGroups: [!Ref Signers]
        CacheBehaviors:
          - PathPattern: /old/*
            TargetOriginId: main
            ViewerProtocolPolicy: allow-all
            MinTTL: 10
            ForwardedValues:
              QueryString: true
              Headers: [Origin]
              Cookies: { Forward: whitelist, WhitelistedNames: [theme] }
