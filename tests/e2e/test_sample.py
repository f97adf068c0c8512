"""The sample app deploys, and behaves as a Copilot app does."""

import re

import pytest

from harness import add_resources, replace, sample

ALL = sample.workload_names()


def file_systems(account):
    return account["efs"].describe_file_systems()["FileSystems"]


def test_deleting_the_job_takes_the_file_system_with_it(account):
    account.deploy("report")
    assert len(file_systems(account)) == 1
    account.delete_stack("shop-prod-report")
    assert file_systems(account) == []
    assert [call["logical_id"] for call in account.handlers("Delete")] == ["EnvControllerAction"]


def physical_ids(account):
    stacks = account.stack_names()
    return {r["PhysicalResourceId"] for stack in stacks for r in account.stack_resources(stack)}


@pytest.mark.enforce_roles
def test_a_retained_app_leaves_everything(account, tmp_path):
    account.deploy(*ALL, domain="example.com", options=["access-logs", "cdn", "private-portal"])
    before, invocations = physical_ids(account), account.handlers()
    for stack in ("shop-prod", *(f"shop-prod-{name}" for name in ALL)):
        text = account.template(stack).replace("    DeletionPolicy: Retain\n", "")
        text = re.sub(r"(?m)^    Type: \w+::.*", r"\g<0>\n    DeletionPolicy: Retain", text)
        (tmp_path / f"{stack}.yml").write_text(text)
    account.patch(tmp_path).assert_only_policies()
    assert (physical_ids(account), account.handlers()) == (before, invocations)
    account.teardown("prod").assert_nothing_lost()
    assert len(file_systems(account)) == 1


def test_a_test_can_shape_the_app(account):
    queue = """
        Extra:
          Type: AWS::SQS::Queue
    """
    account.deploy(
        "report",
        env="test",
        addons={"report": ["table"]},
        edit={"report": [replace("SizeInGiB: 40", "SizeInGiB: 50"), add_resources(queue)]},
        parameters={"report": {"Schedule": "none"}},
    )
    rule = account["events"].describe_rule(Name=account.physical_id("shop-test-report/Rule"))
    assert (rule["State"], rule["ScheduleExpression"]) == ("DISABLED", "rate(5 minutes)")
    assert account.resource("shop-test-report/Extra")["ResourceType"] == "AWS::SQS::Queue"
    task = account["ecs"].describe_task_definition(taskDefinition="shop-test-report")
    assert task["taskDefinition"]["ephemeralStorage"] == {"sizeInGiB": 50}
    table = {"name": "CARTS_NAME", "value": account.physical_id("shop-test-report/carts")}
    assert table in task["taskDefinition"]["containerDefinitions"][0]["environment"]

    account.deploy("api", copies=2)
    assert {"shop-prod", "shop-prod-api-001", "shop-prod-api-002"} < set(account.stack_names())
    repositories = account["ecr"].describe_repositories()["repositories"]
    assert len(repositories) == 3

    account.deploy("api", copies=1, parameters={"api": {"LogRetention": 7}})
    groups = account["logs"].describe_log_groups(logGroupNamePrefix="/copilot/shop-prod-api")
    assert sorted(group["retentionInDays"] for group in groups["logGroups"]) == [7, 30]


def test_an_environment_addon_is_merged_and_gets_its_parameters(account, tmp_path):
    files = {
        "addons.parameters.yml": "Parameters:\n  Vpc: !Ref VPC\n",
        "first.yml": "Parameters:\n  App: {Type: String}\n  Env: {Type: String}\n"
        "Resources:\n  Queue:\n    Type: AWS::SQS::Queue\n",
        "second.yml": "Parameters:\n  App: {Type: String}\n  Vpc: {Type: String}\n"
        "Resources:\n  Topic:\n    Type: AWS::SNS::Topic\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    account.deploy(env_addons=[tmp_path / name for name in files])
    nested = account.resource("shop-prod/Queue")["StackName"]
    assert account.resource("shop-prod/Topic")["StackName"] == nested != "shop-prod"
    given = {p["ParameterKey"]: p["ParameterValue"] for p in account.stack(nested)["Parameters"]}
    assert given == {"App": "shop", "Env": "prod", "Vpc": account.physical_id("shop-prod/VPC")}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        pytest.param({}, ["shop-prod/NatGateway2", "shop-prod-web/HTTPListenerRule1"], id="plain"),
        pytest.param(
            {
                "domain": "example.com",
                "options": ["access-logs", "cdn", "flow-logs", "nlb-alias", "private-portal"],
            },
            [
                "shop-prod/AppRunnerVpcEndpoint",
                "shop-prod/CertificateReplicator",
                "shop-prod/ELBAccessLogsBucketCleanerAction",
                "shop-prod/FlowLog",
                "shop-prod-gateway/NLBCustomDomainAction",
                "shop-prod-site/CertificateValidatorAction",
            ],
            id="domain",
        ),
        pytest.param(
            {"options": ["imported-certificates", "imported-vpc"]},
            ["shop-prod/HTTPSImportCertificate2", "shop-prod-web/HTTPSListenerRule"],
            id="imported",
        ),
    ],
)
def test_every_workload_deploys(account, settings, expected):
    account.deploy(*ALL, **settings)
    assert {f"shop-prod-{name}" for name in ALL} < set(account.stack_names())
    for selector in expected:
        assert account.physical_id(selector)
    torn_down = account.teardown("prod")
    assert (torn_down.failed, torn_down.retained) == ([], 2)  # Copilot retains its two roles
