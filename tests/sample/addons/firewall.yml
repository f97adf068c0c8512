# A web ACL in front of a load balancer, with the kinds of rule that people write.
Parameters:
  App: { Type: String }
  Env: { Type: String }
  Name: { Type: String }
Resources:
  Office:
    Type: AWS::WAFv2::IPSet
    Properties:
      Scope: REGIONAL
      IPAddressVersion: IPV4
      Addresses: [203.0.113.0/24, 198.51.100.7/32]
  Partners:
    Type: AWS::WAFv2::IPSet
    Properties:
      Scope: REGIONAL
      IPAddressVersion: IPV6
      Addresses: ["2001:db8::/32"]
  Firewall:
    Type: AWS::WAFv2::WebACL
    Properties:
      Name: !Sub ${App}-${Env}-${Name}
      Scope: REGIONAL
      DefaultAction: { Allow: {} }
      VisibilityConfig: { CloudWatchMetricsEnabled: true, MetricName: all, SampledRequestsEnabled: false }
      CaptchaConfig: { ImmunityTimeProperty: { ImmunityTime: 120 } }
      TokenDomains: [example.com]
      CustomResponseBodies:
        slow: { ContentType: TEXT_PLAIN, Content: Slow down }
      Rules:
        - Name: common
          Priority: 10
          OverrideAction: { None: {} }
          Statement:
            ManagedRuleGroupStatement:
              VendorName: AWS
              Name: AWSManagedRulesCommonRuleSet
              RuleActionOverrides:
                - { Name: SizeRestrictions_BODY, ActionToUse: { Count: {} } }
              ScopeDownStatement:
                NotStatement:
                  Statement:
                    IPSetReferenceStatement: { Arn: !GetAtt Office.Arn }
          VisibilityConfig: { CloudWatchMetricsEnabled: true, MetricName: common, SampledRequestsEnabled: true }
        - Name: bots
          Priority: 20
          OverrideAction: { Count: {} }
          Statement:
            ManagedRuleGroupStatement:
              VendorName: AWS
              Name: AWSManagedRulesBotControlRuleSet
              ManagedRuleGroupConfigs:
                - AWSManagedRulesBotControlRuleSet: { InspectionLevel: COMMON }
          VisibilityConfig: { CloudWatchMetricsEnabled: true, MetricName: bots, SampledRequestsEnabled: true }
        - Name: rate
          Priority: 1
          Action:
            Block:
              CustomResponse:
                ResponseCode: 429
                CustomResponseBodyKey: slow
                ResponseHeaders: [{ Name: Retry-After, Value: "60" }]
          Statement:
            RateBasedStatement:
              Limit: 500
              AggregateKeyType: CUSTOM_KEYS
              CustomKeys:
                - IP: {}
                - UriPath: { TextTransformations: [{ Priority: 0, Type: NONE }] }
          VisibilityConfig: { CloudWatchMetricsEnabled: true, MetricName: rate, SampledRequestsEnabled: true }
        - Name: admin
          Priority: 0
          Action: { Block: {} }
          RuleLabels: [{ Name: admin }]
          Statement:
            AndStatement:
              Statements:
                - ByteMatchStatement:
                    SearchStringBase64: L2FkbWlu
                    PositionalConstraint: STARTS_WITH
                    FieldToMatch: { UriPath: {} }
                    TextTransformations:
                      - { Priority: 0, Type: URL_DECODE }
                      - { Priority: 1, Type: LOWERCASE }
                - NotStatement:
                    Statement:
                      OrStatement:
                        Statements:
                          - GeoMatchStatement: { CountryCodes: [NZ, AU] }
                          - ByteMatchStatement:
                              SearchString: probe/1.0
                              PositionalConstraint: EXACTLY
                              FieldToMatch: { SingleHeader: { Name: User-Agent } }
                              TextTransformations: [{ Priority: 0, Type: NONE }]
          VisibilityConfig: { CloudWatchMetricsEnabled: false, MetricName: admin, SampledRequestsEnabled: false }
        - Name: origin
          Priority: 2
          Action: { Allow: {} }
          Statement:
            ByteMatchStatement:
              SearchString: "{{resolve:secretsmanager:addon-token}}"
              PositionalConstraint: EXACTLY
              FieldToMatch: { SingleHeader: { Name: x-origin } }
              TextTransformations: [{ Priority: 0, Type: NONE }]
          VisibilityConfig: { CloudWatchMetricsEnabled: true, MetricName: origin, SampledRequestsEnabled: false }
        - Name: injection
          Priority: 5
          Action: { Captcha: {} }
          Statement:
            OrStatement:
              Statements:
                - SqliMatchStatement:
                    FieldToMatch: { Body: {} }
                    TextTransformations: [{ Priority: 0, Type: NONE }]
                - XssMatchStatement:
                    FieldToMatch:
                      JsonBody: { MatchScope: VALUE, MatchPattern: { All: {} } }
                    TextTransformations: [{ Priority: 0, Type: HTML_ENTITY_DECODE }]
                - SizeConstraintStatement:
                    ComparisonOperator: GT
                    Size: 2048
                    FieldToMatch: { QueryString: {} }
                    TextTransformations: [{ Priority: 0, Type: NONE }]
                - RegexMatchStatement:
                    RegexString: '\$\{jndi:'
                    FieldToMatch:
                      Headers: { MatchScope: ALL, OversizeHandling: MATCH, MatchPattern: { ExcludedHeaders: [cookie] } }
                    TextTransformations: [{ Priority: 0, Type: NONE }]
                - LabelMatchStatement: { Scope: LABEL, Key: admin }
          VisibilityConfig: { CloudWatchMetricsEnabled: true, MetricName: injection, SampledRequestsEnabled: true }
  Guard:
    Type: AWS::WAFv2::WebACLAssociation
    Properties:
      WebACLArn: !GetAtt Firewall.Arn
      ResourceArn: !Sub arn:aws:elasticloadbalancing:${AWS::Region}:${AWS::AccountId}:loadbalancer/app/shared/0123456789abcdef
  FirewallLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub aws-waf-logs-${App}-${Env}
  FirewallLogging:
    Type: AWS::WAFv2::LoggingConfiguration
    Properties:
      ResourceArn: !GetAtt Firewall.Arn
      LogDestinationConfigs: [!GetAtt FirewallLogs.Arn]
      RedactedFields:
        - SingleHeader: { Name: Authorization }
        - QueryString: {}
      LoggingFilter:
        DefaultBehavior: DROP
        Filters:
          - Behavior: KEEP
            Requirement: MEETS_ANY
            Conditions:
              - ActionCondition: { Action: BLOCK }
