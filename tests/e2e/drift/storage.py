"""Buckets and keys."""

import json

from harness import Account
from harness.drift import MISSING, Edit

STACK = "shop-prod-report"
BUCKET = "AWS::S3::Bucket"


def deploy(account: Account) -> None:
    account.deploy("report", addons={"report": ["bucket", "archive"]})


def put_policy(account: Account, bucket: str) -> None:
    statement = {"Effect": "Deny", "Principal": "*", "Action": "s3:PutObject"}
    statement["Resource"] = f"arn:aws:s3:::{bucket}/*"
    document = {"Version": "2012-10-17", "Statement": [statement]}
    account["s3"].put_bucket_policy(Bucket=bucket, Policy=json.dumps(document))


def open_up(account: Account, bucket: str) -> None:
    """The template sets none of these, so S3's defaults are what it means."""
    s3 = account["s3"]
    blocks = {"BlockPublicPolicy": True, "IgnorePublicAcls": True, "RestrictPublicBuckets": True}
    s3.put_public_access_block(Bucket=bucket, PublicAccessBlockConfiguration=blocks)
    s3.put_bucket_ownership_controls(
        Bucket=bucket, OwnershipControls={"Rules": [{"ObjectOwnership": "ObjectWriter"}]}
    )
    s3.put_bucket_acl(Bucket=bucket, ACL="public-read")
    rule = {"ApplyServerSideEncryptionByDefault": {"SSEAlgorithm": "aws:kms"}}
    s3.put_bucket_encryption(Bucket=bucket, ServerSideEncryptionConfiguration={"Rules": [rule]})
    put_policy(account, bucket)


def strip(account: Account, bucket: str) -> None:
    s3 = account["s3"]
    s3.delete_bucket_lifecycle(Bucket=bucket)
    s3.delete_bucket_replication(Bucket=bucket)
    s3.put_bucket_logging(Bucket=bucket, BucketLoggingStatus={})
    s3.put_bucket_notification_configuration(Bucket=bucket, NotificationConfiguration={})
    s3.put_bucket_accelerate_configuration(
        Bucket=bucket, AccelerateConfiguration={"Status": "Suspended"}
    )
    s3.put_bucket_abac(Bucket=bucket, AbacStatus={"Status": "Disabled"})
    s3.put_bucket_metrics_configuration(Bucket=bucket, Id="New", MetricsConfiguration={"Id": "New"})
    s3.delete_bucket_inventory_configuration(Bucket=bucket, Id="Weekly")
    s3.delete_bucket_analytics_configuration(Bucket=bucket, Id="Access")
    s3.delete_bucket_intelligent_tiering_configuration(Bucket=bucket, Id="Deep")


def change_site(account: Account, bucket: str) -> None:
    s3 = account["s3"]
    s3.delete_bucket_cors(Bucket=bucket)
    site = s3.get_bucket_website(Bucket=bucket)
    site = {key: site[key] for key in ("IndexDocument", "RoutingRules")}
    s3.put_bucket_website(Bucket=bucket, WebsiteConfiguration=site)


def shorten_lock(account: Account, bucket: str) -> None:
    rule = {"DefaultRetention": {"Mode": "GOVERNANCE", "Days": 1}}
    account["s3"].put_object_lock_configuration(
        Bucket=bucket, ObjectLockConfiguration={"ObjectLockEnabled": "Enabled", "Rule": rule}
    )


def suspend_versioning(account: Account, bucket: str) -> None:
    account["s3"].put_bucket_versioning(
        Bucket=bucket, VersioningConfiguration={"Status": "Suspended"}
    )


def block_all_public_access(account: Account, bucket: str) -> None:
    names = ("BlockPublicAcls", "BlockPublicPolicy", "IgnorePublicAcls", "RestrictPublicBuckets")
    account["s3"].put_public_access_block(
        Bucket=bucket, PublicAccessBlockConfiguration=dict.fromkeys(names, True)
    )


def weaken_key(account: Account, key: str) -> None:
    account["kms"].disable_key_rotation(KeyId=key)
    statement = {"Effect": "Allow", "Principal": {"AWS": "*"}, "Action": "kms:*", "Resource": "*"}
    document = {"Version": "2012-10-17", "Statement": [statement]}
    account["kms"].put_key_policy(KeyId=key, PolicyName="default", Policy=json.dumps(document))


def repoint_alias(account: Account, alias: str) -> None:
    key = account["kms"].create_key()["KeyMetadata"]["KeyId"]
    account["kms"].update_alias(AliasName=alias, TargetKeyId=key)


def schedule_deletion(account: Account, key: str) -> None:
    account["kms"].schedule_key_deletion(KeyId=key, PendingWindowInDays=7)


EDITS = [
    Edit(
        BUCKET,
        f"{STACK}/Plain",
        open_up,
        "AccessControl",
        "BucketEncryption.ServerSideEncryptionConfiguration",
        "OwnershipControls.Rules",
        "Policy",
        "PublicAccessBlockConfiguration.BlockPublicAcls",
    ),
    Edit(
        BUCKET,
        f"{STACK}/Archive",
        strip,
        "AbacStatus",
        "AccelerateConfiguration.AccelerationStatus",
        "AnalyticsConfigurations[Access]",
        "IntelligentTieringConfigurations[Deep]",
        "InventoryConfigurations[Weekly]",
        "LifecycleConfiguration.Rules",
        "LifecycleConfiguration.TransitionDefaultMinimumObjectSize",
        "LoggingConfiguration.DestinationBucketName",
        "LoggingConfiguration.LogFilePrefix",
        "LoggingConfiguration.TargetObjectKeyFormat.PartitionedPrefix",
        "MetricsConfigurations[New]",
        "NotificationConfiguration.EventBridgeConfiguration.EventBridgeEnabled",
        "NotificationConfiguration.QueueConfigurations",
        "ReplicationConfiguration.Role",
        "ReplicationConfiguration.Rules",
    ),
    Edit(
        BUCKET,
        f"{STACK}/Pages",
        change_site,
        "CorsConfiguration.CorsRules",
        "WebsiteConfiguration.ErrorDocument.Key",
    ),
    Edit(
        BUCKET,
        f"{STACK}/Replica",
        shorten_lock,
        "ObjectLockConfiguration.Rule.DefaultRetention.Days",
    ),
    Edit(BUCKET, f"{STACK}/uploadsBucket", suspend_versioning, "VersioningConfiguration.Status"),
    Edit(BUCKET, f"{STACK}/uploadsBucket", block_all_public_access),
    Edit("AWS::S3::BucketPolicy", f"{STACK}/uploadsBucketPolicy", put_policy, "PolicyDocument"),
    Edit("AWS::KMS::Key", f"{STACK}/ArchiveKey", weaken_key, "EnableKeyRotation", "KeyPolicy"),
    Edit("AWS::KMS::Key", f"{STACK}/SigningKey", schedule_deletion, MISSING),
    Edit("AWS::KMS::Alias", f"{STACK}/ArchiveKeyAlias", repoint_alias, "TargetKeyId"),
]
