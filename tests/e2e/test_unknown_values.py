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
    QueuePolicy:
      Type: AWS::SQS::QueuePolicy
      Properties: { Queues: ["{{resolve:ssm:/queue}}"], PolicyDocument: DOCUMENT }
    TopicPolicy:
      Type: AWS::SNS::TopicPolicy
      Properties: { Topics: ["{{resolve:ssm:/topic}}"], PolicyDocument: DOCUMENT }
""".replace("DOCUMENT", '{ Statement: [{ Effect: Deny, Action: "*", Resource: "*" }] }')


def test_the_unknown_value_is_named(account, handover):
    account["events"].create_event_bus(Name="orders")
    account["iam"].create_role(RoleName="reader", AssumeRolePolicyDocument="{}")
    parameters = {
        "/bus": "orders",
        "/range": "192.0.2.0/24",
        "/role": "reader",
        "/queue": account["sqs"].create_queue(QueueName="inbox")["QueueUrl"],
        "/topic": account["sns"].create_topic(Name="news")["TopicArn"],
    }
    for name, value in parameters.items():
        account["ssm"].put_parameter(Name=name, Value=value, Type="String")
    account.deploy(edit={"env": add_resources(FOUND_BY_A_PARAMETER)})

    bundle = handover.run()
    assert not bundle.findings("resource-missing")
    assert {each["logical_id"]: each["message"] for each in bundle.findings("read-failed")} == {
        resource: f"Its {name} is unknown, so it cannot be found."
        for resource, name in [
            ("Rule", "EventBusName"),
            ("Route", "DestinationCidrBlock"),
            ("RolePolicy", "Roles"),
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
