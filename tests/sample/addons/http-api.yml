# A workload's HTTP API, which reaches into the VPC, and a WebSocket API.
Parameters:
  App: { Type: String }
  Env: { Type: String }
  Name: { Type: String }
Resources:
  Api:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Sub ${App}-${Env}-${Name}
      Description: The public face
      ProtocolType: HTTP
      CorsConfiguration:
        AllowOrigins: [https://example.com]
        AllowMethods: [GET, POST]
        AllowHeaders: [Content-Type, Authorization]
        MaxAge: 600
  Link:
    Type: AWS::ApiGatewayV2::VpcLink
    Properties:
      Name: !Sub ${App}-${Env}-${Name}
      SubnetIds: !Split [",", { "Fn::ImportValue": !Sub "${App}-${Env}-PrivateSubnets" }]
      SecurityGroupIds: [{ "Fn::ImportValue": !Sub "${App}-${Env}-EnvironmentSecurityGroup" }]
  Backend:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: HTTP_PROXY
      IntegrationMethod: ANY
      IntegrationUri: !Sub arn:aws:servicediscovery:${AWS::Region}:${AWS::AccountId}:service/srv-orders
      ConnectionType: VPC_LINK
      ConnectionId: !Ref Link
      PayloadFormatVersion: "1.0"
      TlsConfig: { ServerNameToVerify: orders.example.com }
      RequestParameters: { "overwrite:path": $request.path }
      ResponseParameters:
        "500":
          ResponseParameters:
            - { Destination: "overwrite:statuscode", Source: "503" }
  Tokens:
    Type: AWS::ApiGatewayV2::Authorizer
    Properties:
      ApiId: !Ref Api
      Name: tokens
      AuthorizerType: JWT
      IdentitySource: [$request.header.Authorization]
      JwtConfiguration: { Issuer: https://login.example.com, Audience: [shop] }
  Orders:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /orders/{proxy+}
      Target: !Sub integrations/${Backend}
      AuthorizationType: JWT
      AuthorizerId: !Ref Tokens
      AuthorizationScopes: [orders]
  ApiLogs:
    Type: AWS::Logs::LogGroup
  Live:
    Type: AWS::ApiGatewayV2::Stage
    DependsOn: Orders
    Properties:
      ApiId: !Ref Api
      StageName: $default
      AutoDeploy: true
      StageVariables: { tier: gold }
      AccessLogSettings:
        DestinationArn: !GetAtt ApiLogs.Arn
        Format: '{"id":"$context.requestId"}'
      DefaultRouteSettings: { ThrottlingBurstLimit: 50, ThrottlingRateLimit: 20.5 }
      RouteSettings:
        ANY /orders/{proxy+}: { DetailedMetricsEnabled: true, ThrottlingBurstLimit: 5, ThrottlingRateLimit: 2 }
  Socket:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Sub ${App}-${Env}-${Name}-socket
      ProtocolType: WEBSOCKET
      RouteSelectionExpression: $request.body.action
  Echo:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Socket
      IntegrationType: MOCK
      TemplateSelectionExpression: "200"
      RequestTemplates: { "200": '{"statusCode": 200}' }
  Connect:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Socket
      RouteKey: $connect
      Target: !Sub integrations/${Echo}
      RequestParameters:
        route.request.querystring.room: { Required: true }
  Preview:
    Type: AWS::ApiGatewayV2::Stage
    Properties:
      ApiId: !Ref Socket
      StageName: preview
Outputs:
  ApiEndpoint:
    Value: !GetAtt Api.ApiEndpoint
