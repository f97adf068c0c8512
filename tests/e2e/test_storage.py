"""Buckets, keys, queues, functions, topics and buses in addons, through one hand-off."""

import re

import pytest

from harness.bundle import describe

STACK = "shop-prod-report"
TOKEN = "mail-token-5f2a9c"
WITH_SECRET = """\
Resources:
  Notifier:
    Type: AWS::Lambda::Function
    Properties:
      Role: !GetAtt MailerRole.Arn
      Runtime: python3.12
      Handler: index.handler
      Code: { ZipFile: "handler = print" }
      Environment:
        Variables: { PLAIN: text, TOKEN: "{{resolve:secretsmanager:mail-token}}" }
"""
# Every form that S3 has for "these objects", which the provider tells apart.
FILTER_FORMS = [
    {"Filter": {}},
    {"Filter": {"Prefix": "a & b/${c}"}},
    {"Filter": {"And": {"Tags": [{"Key": "a", "Value": "1"}, {"Key": "b", "Value": ""}]}}},
]


def block(bundle, address):
    kind, name = address.split(".")
    return re.search(rf'^resource "{kind}" "{name}" {{$.*?^}}$', bundle.hcl, re.M | re.S)[0]


def types(bundle, logical_id):
    imports = bundle.manifest["imports"]
    return {i["address"].split(".")[0] for i in imports if i["logical_id"] == logical_id}


def change_by_hand(account):
    """Returns the resources that now have drift."""

    def expire(logical_id, rules):
        rules = [rule | {"Status": "Enabled", "Expiration": {"Days": 9}} for rule in rules]
        account["s3"].put_bucket_lifecycle_configuration(
            Bucket=account.physical_id(f"{STACK}/{logical_id}"),
            LifecycleConfiguration={"Rules": rules},
        )

    expire("Plain", FILTER_FORMS)
    expire("Pages", [{"Prefix": "old/"}])
    expire("Replica", [{"Prefix": ""}])
    account["lambda"].add_permission(
        FunctionName=account.physical_id(f"{STACK}/Mailer"),
        StatementId="by-hand",
        Action="lambda:InvokeFunction",
        Principal="s3.amazonaws.com",
        SourceAccount="111122223333",
    )
    return ["Plain", "Pages", "Replica", "Mailer"]


@pytest.fixture
def account(account, tmp_path):
    account["secretsmanager"].create_secret(Name="mail-token", SecretString=TOKEN)
    notifier = tmp_path / "notifier.yml"
    notifier.write_text(WITH_SECRET)
    addons = ["bucket", "archive", "functions", "bus", notifier]
    return account.deploy("report", addons={"report": addons})


def test_the_addons_are_handed_off(account, handover, terraform):
    handover.run(out="untouched").assert_ready()
    changed = change_by_hand(account)
    bundle = handover.run(*(f"--accept-drift={STACK}/{name}" for name in changed))
    bundle.assert_ready()
    assert {each["logical_id"] for each in bundle.findings("drift-accepted")} == set(changed)

    companions = [
        "abac",
        "accelerate_configuration",
        "analytics_configuration",
        "inventory",
        "logging",
        "metric",
        "intelligent_tiering_configuration",
        "lifecycle_configuration",
        "notification",
        "ownership_controls",
        "replication_configuration",
        "server_side_encryption_configuration",
        "versioning",
    ]
    assert types(bundle, "Archive") >= {f"aws_s3_bucket_{name}" for name in companions}
    assert types(bundle, "Pages") >= {
        "aws_s3_bucket_acl",
        "aws_s3_bucket_cors_configuration",
        "aws_s3_bucket_public_access_block",
        "aws_s3_bucket_website_configuration",
    }
    assert "aws_s3_bucket_object_lock_configuration" in types(bundle, "Replica")
    assert types(bundle, "Mailer") == {
        "aws_lambda_function",
        "aws_lambda_function_recursion_config",
        "aws_lambda_permission",
        "aws_lambda_runtime_management_config",
    }
    assert types(bundle, "Notices") == {
        "aws_sns_topic",
        "aws_sns_topic_data_protection_policy",
        "aws_sns_topic_subscription",
    }

    # On a custom bus, a rule's `id` holds the bus's name too, so a target must use `name`.
    (target,) = (i for i in bundle.manifest["imports"] if i["id"].endswith("/notify"))
    rule = account.physical_id(f"{STACK}/Placed").split("|")[-1]
    assert target["id"] == f"shop-prod-report/{rule}/notify"
    written = block(bundle, target["address"])
    assert re.search(r"rule += aws_cloudwatch_event_rule\.\w+\.name\n", written)
    assert re.search(r"event_bus_name += aws_cloudwatch_event_bus\.\w+\.name\n", written)

    secrets = bundle.findings("secret-variable")
    assert [each["logical_id"] for each in secrets] == ["Notifier"], describe(secrets)
    variables = {re.search(r"variable (\w+)", secrets[0]["message"])[1]: TOKEN}
    assert not [name for name, data in bundle.files().items() if TOKEN.encode() in data]

    workspace = terraform(bundle)
    workspace.assert_formatted()
    workspace.assert_pure_import(variables)
    workspace.apply()

    # Hardening marks the secret as sensitive, which changes the state alone.
    for override in bundle.terraform.glob("*.import_override.tf"):
        override.unlink()
    hardening = workspace.plan(variables)
    (notifier,) = bundle.addresses(f"{secrets[0]['stack']}/Notifier")
    assert notifier in hardening.changes and not hardening.changes[notifier].attributes
    assert TOKEN not in (workspace.scratch / "plan.log").read_text()
    handover("verify", "plan", hardening.path, "--bundle", bundle.path, "--phase", "harden")
    workspace.apply()

    handover("retain", "--bundle", bundle.path, "--yes")
    account.teardown("prod").assert_nothing_lost()
    workspace.assert_empty(variables)
