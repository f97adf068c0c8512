"""DynamoDB tables: the settings that ministack drops, and the ARN of the key."""

import json

from botocore.exceptions import ClientError
from ministack.services import dynamodb, kms

from emulator.kinds import Created, Function, Json, Response
from emulator.shim import aws, call, generated_name, provisions, wraps

_AWS_MANAGED_KEY = "alias/aws/dynamodb"
_recovery_days: dict[str, int] = {}


def _key_arn(name: str) -> str:
    """DynamoDB reports a key by its ARN, and makes its own key on first use."""
    try:
        return aws["kms"].describe_key(KeyId=name)["KeyMetadata"]["Arn"]
    except ClientError:
        if name != _AWS_MANAGED_KEY:
            raise
    key = aws["kms"].create_key()["KeyMetadata"]
    kms._aliases[key["Arn"].replace(f"key/{key['KeyId']}", name)] = key["KeyId"]
    return key["Arn"]


@provisions("AWS::DynamoDB::Table")
def _create_table(logical_id: str, properties: Json, stack: str) -> Created:
    table: Json = {"TableName": generated_name(stack, logical_id)} | properties
    if stream := table.get("StreamSpecification"):
        table["StreamSpecification"] = stream | {"StreamEnabled": True}
    if (encryption := table.pop("SSESpecification", {})).get("SSEEnabled") in (True, "true"):
        key = _key_arn(encryption.get("KMSMasterKeyId", _AWS_MANAGED_KEY))
        table["SSESpecification"] = {"Enabled": True, "SSEType": "KMS", "KMSMasterKeyId": key}
    policy = table.pop("ResourcePolicy", None)
    made = call("dynamodb", "CreateTable", table)["TableDescription"]
    if "TimeToLiveSpecification" in table:
        call("dynamodb", "UpdateTimeToLive", table)
    if "PointInTimeRecoverySpecification" in table:
        call("dynamodb", "UpdateContinuousBackups", table)
    if destination := table.get("KinesisStreamSpecification"):
        call("dynamodb", "EnableKinesisStreamingDestination", table | destination)
    if policy:
        request = {"ResourceArn": made["TableArn"], "Policy": policy["PolicyDocument"]}
        call("dynamodb", "PutResourcePolicy", request)
    return made["TableName"], {"Arn": made["TableArn"], "StreamArn": made.get("LatestStreamArn")}


@wraps(dynamodb, "_update_continuous_backups")
def _update_backups(original: Function, request: Json) -> Response:
    wanted = request["PointInTimeRecoverySpecification"]
    _recovery_days[request["TableName"]] = wanted.get("RecoveryPeriodInDays", 35)
    return original(request)


@wraps(dynamodb, "_describe_continuous_backups")
def _describe_backups(original: Function, request: Json) -> Response:
    status, headers, body = original(request)
    reply = json.loads(body)
    recovery = reply.get("ContinuousBackupsDescription", {}).get("PointInTimeRecoveryDescription")
    if recovery and recovery["PointInTimeRecoveryStatus"] == "ENABLED":
        recovery["RecoveryPeriodInDays"] = _recovery_days.get(request["TableName"], 35)
    return status, headers, json.dumps(reply).encode()
