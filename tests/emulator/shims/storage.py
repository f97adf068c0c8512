"""S3, EFS, DynamoDB and Secrets Manager."""

import json
import uuid
from typing import Any

from ministack.services import efs, s3

from emulator.aws import text
from emulator.kinds import Created, Json
from emulator.settings import ACCOUNT, REGION
from emulator.shim import amends, aws, call, generated_name, provisions

_EFS_DEFAULT_KEY = f"arn:aws:kms:{REGION}:{ACCOUNT}:key/{uuid.uuid4()}"


@amends("AWS::S3::Bucket", tagged=True)
def _configure_bucket(name: str, properties: Json, _attributes: Json) -> None:
    def put(operation: str, **request: Json) -> None:
        call("s3", operation, request, Bucket=name)

    put("PutBucketTagging", Tagging={"TagSet": properties["Tags"]})
    if controls := properties.get("OwnershipControls"):
        put("PutBucketOwnershipControls", OwnershipControls=controls)
    if encryption := properties.get("BucketEncryption"):
        rules = [
            {"BucketKeyEnabled": False, **rule}
            | {"ApplyServerSideEncryptionByDefault": rule.get("ServerSideEncryptionByDefault")}
            for rule in encryption["ServerSideEncryptionConfiguration"]
        ]
        put("PutBucketEncryption", ServerSideEncryptionConfiguration={"Rules": rules})
    if lifecycle := properties.get("LifecycleConfiguration"):
        rules = [_lifecycle_rule(rule) for rule in lifecycle["Rules"]]
        put("PutBucketLifecycleConfiguration", LifecycleConfiguration={"Rules": rules})


def _lifecycle_rule(given: Json) -> Json:
    rule = given | {"Prefix": None, "Filter": {"Prefix": given.get("Prefix", "")}}
    if days := given.get("ExpirationInDays"):
        rule["Expiration"] = {"Days": days}
    if days := given.get("NoncurrentVersionExpirationInDays"):
        rule["NoncurrentVersionExpiration"] = {"NoncurrentDays": days}
    return rule


@amends("AWS::S3::BucketPolicy")
def _normalize_bucket_policy(_physical_id: str, properties: Json, _attributes: Json) -> str:
    """S3 returns a policy rewritten, not as it was sent. The physical ID is the bucket."""
    bucket = properties["Bucket"]
    policy = json.loads(s3._bucket_policies[bucket])
    s3._bucket_policies[bucket] = json.dumps(_normalized(policy), separators=(",", ":"))
    return bucket


def _normalized(node: Any) -> Any:
    """Booleans become strings, repeats go, and a list of one string becomes that string."""
    if isinstance(node, dict):
        return {key: _normalized(value) for key, value in node.items()}
    if not isinstance(node, list):
        return text(node)
    if any(isinstance(item, dict) for item in node):
        return [_normalized(item) for item in node]
    unique = list(dict.fromkeys(map(text, node)))
    return unique[0] if len(unique) == 1 else unique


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
