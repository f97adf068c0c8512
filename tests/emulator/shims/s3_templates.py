"""What CloudFormation does with a bucket's properties, and with a bucket policy."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ministack.services import s3

from emulator.aws import text
from emulator.kinds import Json
from emulator.shim import amends, call


@amends("AWS::S3::Bucket", tagged=True)
def _configure_bucket(name: str, properties: Json, _attributes: Json) -> None:
    """ministack itself applies CORS, the website, notifications and the public access block."""
    for operation, request in [*_access(properties), *_rules(properties), *_named(properties)]:
        call("s3", operation, request, Bucket=name)


Requests = Iterator[tuple[str, Json]]


def _access(bucket: Json) -> Requests:
    yield "PutBucketTagging", {"Tagging": {"TagSet": bucket["Tags"]}}
    if "OwnershipControls" in bucket:
        yield "PutBucketOwnershipControls", bucket
    if (canned := bucket.get("AccessControl", "Private")) != "Private":
        yield "PutBucketAcl", {"ACL": re.sub(r"(?<=.)(?=[A-Z])", "-", canned).lower()}
    if encryption := bucket.get("BucketEncryption"):
        rules = [
            {"BucketKeyEnabled": False, **rule}
            | {"ApplyServerSideEncryptionByDefault": rule.get("ServerSideEncryptionByDefault")}
            for rule in encryption["ServerSideEncryptionConfiguration"]
        ]
        yield "PutBucketEncryption", {"ServerSideEncryptionConfiguration": {"Rules": rules}}
    if status := bucket.get("AbacStatus"):
        yield "PutBucketAbac", {"AbacStatus": {"Status": status}}


def _rules(bucket: Json) -> Requests:
    if "VersioningConfiguration" in bucket:
        yield "PutBucketVersioning", bucket
    if text(bucket.get("ObjectLockEnabled")) == "true":
        lock = bucket.get("ObjectLockConfiguration", {}) | {"ObjectLockEnabled": "Enabled"}
        yield "PutBucketVersioning", {"VersioningConfiguration": {"Status": "Enabled"}}
        yield "PutObjectLockConfiguration", {"ObjectLockConfiguration": lock}
    if given := bucket.get("AccelerateConfiguration"):
        status = {"Status": given["AccelerationStatus"]}
        yield "PutBucketAccelerateConfiguration", {"AccelerateConfiguration": status}
    if given := bucket.get("LoggingConfiguration"):
        target = {
            "TargetBucket": given["DestinationBucketName"],
            "TargetPrefix": given.get("LogFilePrefix", ""),
        }
        yield "PutBucketLogging", {"BucketLoggingStatus": {"LoggingEnabled": given | target}}
    if given := bucket.get("LifecycleConfiguration"):
        rules = {"Rules": [_lifecycle_rule(rule) for rule in given["Rules"]]}
        yield "PutBucketLifecycleConfiguration", given | {"LifecycleConfiguration": rules}
    if given := bucket.get("ReplicationConfiguration"):
        rules = {"Rules": [_replication_rule(rule) for rule in given["Rules"]]}
        yield "PutBucketReplication", {"ReplicationConfiguration": given | rules}


def _filter(holder: Json) -> Json | None:
    """One condition stands alone, and several go under `And`."""
    names = ("Prefix", "ObjectSizeGreaterThan", "ObjectSizeLessThan", "AccessPointArn")
    conditions = {name: holder[name] for name in names if name in holder}
    tags = holder.get("TagFilters", [])
    if len(conditions) + len(tags) > 1:
        return {"And": conditions | {"Tags": tags}}
    return {"Tag": tags[0]} if tags else conditions or None


def _lifecycle_rule(given: Json) -> Json:
    rule = given | {"Prefix": None, "Filter": _filter(given) or {"Prefix": ""}}
    expiration = {
        "Days": given.get("ExpirationInDays"),
        "Date": given.get("ExpirationDate"),
        "ExpiredObjectDeleteMarker": given.get("ExpiredObjectDeleteMarker"),
    }
    if any(expiration.values()):
        rule["Expiration"] = expiration
    if days := given.get("NoncurrentVersionExpirationInDays"):
        rule["NoncurrentVersionExpiration"] = {"NoncurrentDays": days}
    for kind, count in (("Transition", "Days"), ("NoncurrentVersionTransition", "NoncurrentDays")):
        listed = given.get(f"{kind}s", []) + ([given[kind]] if kind in given else [])
        rule[f"{kind}s"] = [
            each | {count: each.get("TransitionInDays"), "Date": each.get("TransitionDate")}
            for each in listed
        ]
    return rule


def _replication_rule(given: Json) -> Json:
    if (found := given.get("Filter")) is None:
        return {"Prefix": ""} | given
    if both := found.get("And"):
        return given | {"Filter": {"And": both | {"Tags": both.get("TagFilters")}}}
    return given | {"Filter": found | {"Tag": found.get("TagFilter")}}


def _destination(given: Json) -> Json:
    renamed = {"Bucket": given["BucketArn"], "AccountId": given.get("BucketAccountId")}
    return {"S3BucketDestination": given | renamed}


def _named(bucket: Json) -> Requests:
    for kind in ("Analytics", "IntelligentTiering", "Inventory", "Metrics"):
        for given in bucket.get(f"{kind}Configurations", []):
            made = given | {"Filter": _filter(given)}
            if kind == "Inventory":
                made["IsEnabled"] = given["Enabled"]
                made["Schedule"] = {"Frequency": given["ScheduleFrequency"]}
                made["Destination"] = _destination(given["Destination"])
            if export := given.get("StorageClassAnalysis", {}).get("DataExport"):
                export = export | {"Destination": _destination(export["Destination"])}
                made["StorageClassAnalysis"] = {"DataExport": export}
            yield f"PutBucket{kind}Configuration", {"Id": given["Id"], f"{kind}Configuration": made}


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
