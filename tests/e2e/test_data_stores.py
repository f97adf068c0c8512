"""Tables, databases, secrets and parameters are handed off without a change."""

import json

from harness import add_resources

STACK = "shop-prod-report"
WITH_OWN_KEY = """
    audit:
      Type: AWS::DynamoDB::Table
      Properties:
        BillingMode: PAY_PER_REQUEST
        AttributeDefinitions: [{ AttributeName: id, AttributeType: S }]
        KeySchema: [{ AttributeName: id, KeyType: HASH }]
        SSESpecification: { SSEEnabled: true, SSEType: KMS, KMSMasterKeyId: alias/audit }
        KinesisStreamSpecification:
          StreamArn: !Sub arn:aws:kinesis:${AWS::Region}:${AWS::AccountId}:stream/audit
"""


def autoscale(account, table, index=""):
    account["application-autoscaling"].register_scalable_target(
        ServiceNamespace="dynamodb",
        ResourceId=f"table/{table}/index/{index}" if index else f"table/{table}",
        ScalableDimension=f"dynamodb:{'index' if index else 'table'}:ReadCapacityUnits",
        MinCapacity=1,
        MaxCapacity=50,
    )


def scale(account, table, reads):
    capacity = {"ReadCapacityUnits": reads, "WriteCapacityUnits": 2}
    index = {"IndexName": "brands", "ProvisionedThroughput": capacity | {"WriteCapacityUnits": 1}}
    account["dynamodb"].update_table(
        TableName=table,
        ProvisionedThroughput=capacity,
        GlobalSecondaryIndexUpdates=[{"Update": index}],
    )


def test_every_data_store_is_imported_as_it_is(account, handover, terraform):
    key = account["kms"].create_key()["KeyMetadata"]
    account["kms"].create_alias(AliasName="alias/audit", TargetKeyId=key["KeyId"])
    account["kinesis"].create_stream(StreamName="audit", ShardCount=1)
    account.deploy(
        "report",
        addons={"report": ["aurora", "databases", "table", "indexed-tables"]},
        edit={"report": add_resources(WITH_OWN_KEY)},
    )
    prices = account.physical_id(f"{STACK}/prices")
    autoscale(account, prices)
    autoscale(account, prices, "brands")
    scale(account, prices, 20)
    secret = account.physical_id(f"{STACK}/ledgerSecret")
    account["secretsmanager"].rotate_secret(
        SecretId=secret,
        RotationLambdaARN="arn:aws:lambda:us-west-2:123456789123:function:rotate",
        RotationRules={"AutomaticallyAfterDays": 30},
    )
    login = json.loads(account["secretsmanager"].get_secret_value(SecretId=secret)["SecretString"])

    account.calls(reset=True)
    bundle = handover.run("--accept-drift", f"{STACK}/ledgerSecret")
    bundle.assert_ready()
    assert "secretsmanager:GetSecretValue" not in account.calls()["operations"]
    assert not bundle.findings("secret-variable")
    assert [each["path"] for each in bundle.findings("drift-accepted")] == ["Rotation"]
    assert {each["path"] for each in bundle.findings("harmless-change", logical_id="prices")} == {
        "AutoscaledThroughput.ReadCapacityUnits",
        "GlobalSecondaryIndexes[brands].AutoscaledThroughput.ReadCapacityUnits",
    }
    assert key["Arn"] in bundle.hcl
    assert "aws_rds_cluster.prod_report_addons_ledger_cluster.cluster_identifier" in bundle.hcl

    workspace = terraform(bundle)
    workspace.assert_pure_import()
    workspace.apply()
    assert login["password"] not in (workspace.directory / "terraform.tfstate").read_text()
    handover("retain", "--bundle", bundle.path, "--yes")
    account.teardown("prod").assert_nothing_lost()

    # What AWS changes by itself is not undone.
    scale(account, prices, 35)
    cluster = next(
        i["id"] for i in bundle.manifest["imports"] if i["logical_id"] == "ledgerCluster"
    )
    account["rds"].modify_db_cluster(
        DBClusterIdentifier=cluster, EngineVersion="16.9", ApplyImmediately=True
    )
    workspace.assert_empty()
