"""A Scheduled Job: its rule, state machine, task definition, log group, roles and topic."""

import json

from harness import Account, add_resources
from harness.drift import MISSING, Edit

JOB = "shop-prod-report"
POLICIES = """
Readers:
  Type: AWS::IAM::ManagedPolicy
  Properties:
    PolicyDocument:
      Version: "2012-10-17"
      Statement: [{ Effect: Allow, Action: "s3:ListBucket", Resource: "*" }]
Metrics:
  Type: AWS::IAM::Policy
  Properties:
    PolicyName: metrics
    Roles: [!Ref ExecutionRole]
    PolicyDocument:
      Version: "2012-10-17"
      Statement: [{ Effect: Allow, Action: "cloudwatch:PutMetricData", Resource: "*" }]
"""
STATEMENT = {"Effect": "Allow", "Action": "sqs:*", "Resource": "*"}
DOCUMENT = json.dumps({"Version": "2012-10-17", "Statement": [STATEMENT]})


def deploy(account: Account) -> None:
    account.deploy("report", edit={"report": add_resources(POLICIES)})


def shorten_retention(account: Account, name: str) -> None:
    account["logs"].put_retention_policy(logGroupName=name, retentionInDays=7)


def disable_and_add_target(account: Account, name: str) -> None:
    account["events"].disable_rule(Name=name)
    topic = account.physical_id(f"{JOB}/finishedSNSTopic")
    account["events"].put_targets(Rule=name, Targets=[{"Id": "extra", "Arn": topic}])


def trace(account: Account, arn: str) -> None:
    account["stepfunctions"].update_state_machine(
        stateMachineArn=arn, tracingConfiguration={"enabled": True}
    )


def deregister(account: Account, arn: str) -> None:
    account["ecs"].deregister_task_definition(taskDefinition=arn)


def add_policies(account: Account, name: str) -> None:
    account["iam"].put_role_policy(RoleName=name, PolicyName="extra", PolicyDocument=DOCUMENT)
    arn = "arn:aws:iam::aws:policy/ReadOnlyAccess"
    account["iam"].attach_role_policy(RoleName=name, PolicyArn=arn)


def add_tag(account: Account, name: str) -> None:
    account["iam"].tag_role(RoleName=name, Tags=[{"Key": "owner", "Value": "finance"}])


def add_version(account: Account, arn: str) -> None:
    account["iam"].create_policy_version(PolicyArn=arn, PolicyDocument=DOCUMENT, SetAsDefault=True)


def widen_inline_policy(account: Account, _: str) -> None:
    role = account.physical_id(f"{JOB}/ExecutionRole")
    account["iam"].put_role_policy(RoleName=role, PolicyName="metrics", PolicyDocument=DOCUMENT)


def name_topic(account: Account, arn: str) -> None:
    account["sns"].set_topic_attributes(
        TopicArn=arn, AttributeName="DisplayName", AttributeValue="Reports"
    )


def open_topic(account: Account, _: str) -> None:
    arn = account.physical_id(f"{JOB}/finishedSNSTopic")
    statement = {"Effect": "Allow", "Principal": "*", "Action": "sns:Publish", "Resource": arn}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
    account["sns"].set_topic_attributes(TopicArn=arn, AttributeName="Policy", AttributeValue=policy)


EDITS = [
    Edit("AWS::Logs::LogGroup", f"{JOB}/LogGroup", shorten_retention, "RetentionInDays"),
    Edit("AWS::Events::Rule", f"{JOB}/Rule", disable_and_add_target, "State", "Targets[extra]"),
    Edit(
        "AWS::StepFunctions::StateMachine",
        f"{JOB}/StateMachine",
        trace,
        "TracingConfiguration.Enabled",
    ),
    Edit("AWS::ECS::TaskDefinition", f"{JOB}/TaskDefinition", deregister, MISSING),
    Edit("AWS::IAM::Role", f"{JOB}/TaskRole", add_policies, "Policies[extra]", "ManagedPolicyArns"),
    Edit("AWS::IAM::Role", f"{JOB}/RuleRole", add_tag),
    Edit("AWS::IAM::ManagedPolicy", f"{JOB}/Readers", add_version, "PolicyDocument"),
    Edit("AWS::IAM::Policy", f"{JOB}/Metrics", widen_inline_policy, "PolicyDocument"),
    Edit("AWS::SNS::Topic", f"{JOB}/finishedSNSTopic", name_topic, "DisplayName"),
    Edit("AWS::SNS::TopicPolicy", f"{JOB}/finishedSNSTopicPolicy", open_topic, "PolicyDocument"),
]
