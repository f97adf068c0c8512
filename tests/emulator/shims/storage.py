"""EFS, DynamoDB and Secrets Manager."""

import uuid

from ministack.services import efs

from emulator.kinds import Created, Json
from emulator.settings import ACCOUNT, REGION
from emulator.shim import amends, aws, call, generated_name, provisions

_EFS_DEFAULT_KEY = f"arn:aws:kms:{REGION}:{ACCOUNT}:key/{uuid.uuid4()}"


@amends("AWS::EFS::FileSystem")
def _name_default_key(identifier: str, _properties: Json, _attributes: Json) -> None:
    file_system = efs._file_systems[identifier]
    if file_system["Encrypted"] and not file_system.get("KmsKeyId"):
        file_system["KmsKeyId"] = _EFS_DEFAULT_KEY


@provisions("AWS::DynamoDB::Table")
def _create_table(logical_id: str, properties: Json, stack: str) -> Created:
    table: Json = {"TableName": generated_name(stack, logical_id)} | properties
    if stream := table.get("StreamSpecification"):
        table["StreamSpecification"] = stream | {"StreamEnabled": True}
    made = call("dynamodb", "CreateTable", table)["TableDescription"]
    if "TimeToLiveSpecification" in table:
        call("dynamodb", "UpdateTimeToLive", table)
    if "PointInTimeRecoverySpecification" in table:
        call("dynamodb", "UpdateContinuousBackups", table)
    return made["TableName"], {"Arn": made["TableArn"], "StreamArn": made.get("LatestStreamArn")}


def _delete_secret(arn: str, _properties: Json) -> None:
    aws["secretsmanager"].delete_secret(SecretId=arn, ForceDeleteWithoutRecovery=True)


@amends("AWS::SecretsManager::Secret", delete=_delete_secret)
def _identify_secret(_name: str, _properties: Json, attributes: Json) -> str:
    """A secret's physical ID is its ARN."""
    return attributes["Arn"]
