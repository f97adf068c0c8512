"""A resource that is searched for by an unknown value is not called missing."""

from harness import add_resources

FOUND_BY_A_PARAMETER = """
    Rule:
      Type: AWS::Events::Rule
      Properties: { EventBusName: "{{resolve:ssm:/bus}}", EventPattern: { source: [shop] } }
    Route:
      Type: AWS::EC2::Route
      Properties:
        RouteTableId: !Ref PublicRouteTable
        GatewayId: !Ref InternetGateway
        DestinationCidrBlock: "{{resolve:ssm:/range}}"
    RolePolicy:
      Type: AWS::IAM::Policy
      Properties:
        PolicyName: list
        Roles: ["{{resolve:ssm:/role}}"]
        PolicyDocument: DOCUMENT
    ManagedPolicy:
      Type: AWS::IAM::ManagedPolicy
      Properties: { Roles: ["{{resolve:ssm:/role}}"], PolicyDocument: DOCUMENT }
    Certificate:
      Type: AWS::ElasticLoadBalancingV2::ListenerCertificate
      Condition: ExportHTTPSListener
      Properties:
        ListenerArn: !Ref HTTPSListener
        Certificates: [{ CertificateArn: "{{resolve:ssm:/certificate}}" }]
    Ingress:
      Type: AWS::EC2::SecurityGroupIngress
      Properties:
        GroupId: !Ref EnvironmentSecurityGroup
        IpProtocol: "-1"
        CidrIp: "{{resolve:ssm:/range}}"
    QueuePolicy:
      Type: AWS::SQS::QueuePolicy
      Properties: { Queues: ["{{resolve:ssm:/queue}}"], PolicyDocument: DOCUMENT }
    TopicPolicy:
      Type: AWS::SNS::TopicPolicy
      Properties: { Topics: ["{{resolve:ssm:/topic}}"], PolicyDocument: DOCUMENT }
""".replace("DOCUMENT", '{ Statement: [{ Effect: Deny, Action: "*", Resource: "*" }] }')
SCALING_POLICY = """
    Scaling:
      Type: AWS::ApplicationAutoScaling::ScalingPolicy
      Properties:
        PolicyName: "{{resolve:ssm:/policy}}"
        PolicyType: TargetTrackingScaling
        ScalingTargetId: !Ref AutoScalingTarget
        TargetTrackingScalingPolicyConfiguration:
          PredefinedMetricSpecification:
            PredefinedMetricType: ECSServiceAverageMemoryUtilization
          TargetValue: 80
"""


def revoke_ingress(account, cidr):
    ec2, group = account["ec2"], account.physical_id("shop-prod/EnvironmentSecurityGroup")
    permissions = [{"IpProtocol": "-1", "IpRanges": [{"CidrIp": cidr}]}]
    ec2.revoke_security_group_ingress(GroupId=group, IpPermissions=permissions)


def put_back_scaling_policy(account, name):
    scaling = account["application-autoscaling"]
    found = scaling.describe_scaling_policies(ServiceNamespace="ecs", PolicyNames=[name])
    (policy,) = found["ScalingPolicies"]
    identity = ("PolicyName", "ServiceNamespace", "ResourceId", "ScalableDimension")
    settings = ("PolicyType", "TargetTrackingScalingPolicyConfiguration")
    scaling.delete_scaling_policy(**{key: policy[key] for key in identity})
    scaling.put_scaling_policy(**{key: policy[key] for key in identity + settings})


def test_the_unknown_value_is_named(account, handover):
    certificate = account["acm"].request_certificate(DomainName="other.example.com")
    account["events"].create_event_bus(Name="orders")
    account["iam"].create_role(RoleName="reader", AssumeRolePolicyDocument="{}")
    parameters = {
        "/bus": "orders",
        "/range": "192.0.2.0/24",
        "/role": "reader",
        "/policy": "memory",
        "/certificate": certificate["CertificateArn"],
        "/queue": account["sqs"].create_queue(QueueName="inbox")["QueueUrl"],
        "/topic": account["sns"].create_topic(Name="news")["TopicArn"],
    }
    for name, value in parameters.items():
        account["ssm"].put_parameter(Name=name, Value=value, Type="String")
    edits = {"env": add_resources(FOUND_BY_A_PARAMETER), "web": add_resources(SCALING_POLICY)}
    account.deploy("web", domain="example.com", edit=edits)
    # These two are searched for only when their IDs are gone.
    revoke_ingress(account, parameters["/range"])
    put_back_scaling_policy(account, parameters["/policy"])

    bundle = handover.run()
    assert not bundle.findings("resource-missing")
    assert {each["logical_id"]: each["message"] for each in bundle.findings("read-failed")} == {
        resource: f"Its {name} is unknown, so it cannot be found."
        for resource, name in [
            ("Rule", "EventBusName"),
            ("Route", "DestinationCidrBlock"),
            ("RolePolicy", "Roles"),
            ("ManagedPolicy", "Roles"),
            ("Certificate", "Certificates"),
            ("Ingress", "CidrIp"),
            ("Scaling", "PolicyName"),
            ("QueuePolicy", "Queues"),
            ("TopicPolicy", "Topics"),
        ]
    }


def test_a_value_that_cannot_be_worked_out_leaves_the_resource_in_doubt(account, handover):
    queue = """
    Inbox:
      Type: AWS::SQS::Queue
      Properties: { Tags: [{ Key: acl, Value: !GetAtt VPC.DefaultNetworkAcl }] }
    """
    account.deploy(edit={"env": add_resources(queue)})
    account["sqs"].delete_queue(QueueUrl=account.physical_id("shop-prod/Inbox"))

    bundle = handover.run()
    assert not bundle.findings("resource-missing")
    (finding,) = bundle.findings("read-failed", logical_id="Inbox", severity="blocker")
    assert "not found, but may exist" in finding["message"]
