# A zone with records of each kind, and a certificate that CloudFormation validates in it.
Parameters:
  App: { Type: String }
  Env: { Type: String }
  Name: { Type: String }
Resources:
  Zone:
    Type: AWS::Route53::HostedZone
    Properties:
      Name: Example.net.
      HostedZoneTags: [{ Key: team, Value: web }]
  Certificate:
    Type: AWS::CertificateManager::Certificate
    Properties:
      DomainName: example.net
      SubjectAlternativeNames: ["*.example.net"]
      KeyAlgorithm: EC_prime256v1
      ValidationMethod: DNS
      DomainValidationOptions: [{ DomainName: example.net, HostedZoneId: !Ref Zone }]
  Wildcard:
    Type: AWS::Route53::RecordSet
    DependsOn: Zone
    Properties:
      HostedZoneName: example.net.
      Name: "*.example.net"
      Type: CNAME
      TTL: "300"
      ResourceRecords: [example.org]
  Records:
    Type: AWS::Route53::RecordSetGroup
    Properties:
      HostedZoneId: !Ref Zone
      RecordSets:
        - { Name: _dmarc.example.net, Type: TXT, TTL: 60, ResourceRecords: ['"v=DMARC1;" "p=none"'] }
        - { Name: example.net, Type: MX, TTL: 60, ResourceRecords: [10 a.example.org, 20 b.example.org] }
        - { Name: a.example.net, Type: A, TTL: 0, ResourceRecords: [192.0.2.1], SetIdentifier: blue_1, Weight: 0 }
        - { Name: a.example.net, Type: A, TTL: 0, ResourceRecords: [192.0.2.2], SetIdentifier: green, Weight: 9 }
        - { Name: b.example.net, Type: A, TTL: 5, ResourceRecords: [192.0.2.3], SetIdentifier: west, Region: us-west-2 }
        - { Name: c.example.net, Type: A, TTL: 5, ResourceRecords: [192.0.2.4], SetIdentifier: spare, Failover: SECONDARY }
        - Name: d.example.net
          Type: A
          TTL: 5
          ResourceRecords: [192.0.2.5]
          SetIdentifier: canada
          GeoLocation: { CountryCode: CA }
