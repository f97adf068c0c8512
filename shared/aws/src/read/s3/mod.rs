//! Buckets and their policies.

mod acl;
mod reports;
mod rules;

use super::prelude::*;
use crate::call::with_xml;

pub const READERS: Readers = readers! {
    "AWS::S3::Bucket" => bucket,
    "AWS::S3::BucketPolicy" => bucket_policy,
};

/// Regions whose website endpoint has a dash before the region, where later ones have a dot.
const OLDEST_REGIONS: &[&str] = &[
    "ap-northeast-1",
    "ap-southeast-1",
    "ap-southeast-2",
    "eu-west-1",
    "sa-east-1",
    "us-east-1",
    "us-gov-west-1",
    "us-west-1",
    "us-west-2",
];

/// One of the bucket's configurations as S3 sent it. It is null if S3 answers with `$not_set`.
macro_rules! configuration {
    ($it:expr, $call:ident $(, $not_set:literal)?) => {
        $it.aws.s3().$call().bucket($it.id).send().optional_xml(&[$($not_set)?])
    };
}

async fn bucket(it: &Reading<'_>) -> Outcome {
    // First and alone, so that a missing bucket costs one call.
    let versioning = configuration!(it, get_bucket_versioning).await?;
    let (encryption, ownership, public_access, acl, lock, tags, policy, abac) = try_join!(
        configuration!(
            it,
            get_bucket_encryption,
            "ServerSideEncryptionConfigurationNotFoundError"
        ),
        configuration!(
            it,
            get_bucket_ownership_controls,
            "OwnershipControlsNotFoundError"
        ),
        configuration!(
            it,
            get_public_access_block,
            "NoSuchPublicAccessBlockConfiguration"
        ),
        configuration!(it, get_bucket_acl),
        configuration!(
            it,
            get_object_lock_configuration,
            "ObjectLockConfigurationNotFoundError"
        ),
        configuration!(it, get_bucket_tagging, "NoSuchTagSet"),
        policy(it, it.id),
        abac(it),
    )?;
    let (cors, mut website, logging, notification, replication, lifecycle, acceleration) = try_join!(
        configuration!(it, get_bucket_cors, "NoSuchCORSConfiguration"),
        configuration!(it, get_bucket_website, "NoSuchWebsiteConfiguration"),
        configuration!(it, get_bucket_logging),
        configuration!(it, get_bucket_notification_configuration),
        configuration!(
            it,
            get_bucket_replication,
            "ReplicationConfigurationNotFoundError"
        ),
        lifecycle(it),
        acceleration(it),
    )?;
    if let Some(rules) = website.get_mut("RoutingRules") {
        *rules = rules.pull("RoutingRule");
    }
    let (access_control, grants) = acl::read(&acl);
    let mut properties = json!({
        "BucketName": it.id,
        "VersioningConfiguration": versioning,
        "BucketEncryption": encryption,
        "OwnershipControls": ownership,
        "PublicAccessBlockConfiguration": public_access,
        "AccessControl": access_control,
        "AccessControlPolicy": grants,
        "AbacStatus": abac["Status"],
        "ObjectLockEnabled": lock["ObjectLockEnabled"] == "Enabled",
        "ObjectLockConfiguration": lock,
        "CorsConfiguration": cors,
        "WebsiteConfiguration": website,
        "LoggingConfiguration": rules::logging(logging),
        "NotificationConfiguration": rules::notification(notification),
        "ReplicationConfiguration": rules::replication(replication),
        "LifecycleConfiguration": lifecycle,
        "AccelerateConfiguration": acceleration,
        "Policy": policy.map(|_| UNDECLARED_POLICY),
        "Tags": tags["TagSet"]["Tag"].items(),
    });
    reports::read_into(it, &mut properties).await?;
    Ok(with_addresses(it, Found::new(properties)))
}

fn with_addresses(it: &Reading, found: Found) -> Found {
    let (name, partition, region) = (it.id, &it.inventory.partition, &it.stack.region);
    let domain = match partition.as_str() {
        "aws-cn" => "amazonaws.com.cn",
        _ => "amazonaws.com",
    };
    let is_old = OLDEST_REGIONS.contains(&region.as_str());
    let separator = if is_old { '-' } else { '.' };
    found
        .attribute("Arn", format!("arn:{partition}:s3:::{name}"))
        .attribute("DomainName", format!("{name}.s3.{domain}"))
        .attribute("RegionalDomainName", format!("{name}.s3.{region}.{domain}"))
        .attribute(
            "DualStackDomainName",
            format!("{name}.s3.dualstack.{region}.{domain}"),
        )
        .attribute(
            "WebsiteURL",
            format!("http://{name}.s3-website{separator}{region}.{domain}"),
        )
}

async fn lifecycle(it: &Reading<'_>) -> Result<Value, ReadError> {
    let request = it.aws.s3().get_bucket_lifecycle_configuration();
    let sent = request.bucket(it.id).send();
    let (Some(reply), mut lifecycle) =
        with_xml(sent.optional(&["NoSuchLifecycleConfiguration"]), &[]).await?
    else {
        return Ok(Value::Null);
    };
    let size = reply.transition_default_minimum_object_size();
    lifecycle.put(
        "TransitionDefaultMinimumObjectSize",
        size.map(|size| size.as_str()),
    );
    Ok(rules::lifecycle(lifecycle))
}

/// Regions without Transfer Acceleration refuse the call.
async fn acceleration(it: &Reading<'_>) -> Result<Value, ReadError> {
    let request = it.aws.s3().get_bucket_accelerate_configuration();
    let sent = request.bucket(it.id).send();
    sent.optional_xml(&["MethodNotAllowed", "UnsupportedArgument"])
        .await
}

async fn abac(it: &Reading<'_>) -> Result<Value, ReadError> {
    if !it.declares("AbacStatus") {
        return Ok(Value::Null);
    }
    configuration!(it, get_bucket_abac).await
}

async fn policy(it: &Reading<'_>, bucket: &str) -> Result<Option<String>, ReadError> {
    let fetch = async {
        let request = it.aws.s3().get_bucket_policy().bucket(bucket);
        let reply = request.send().optional(&["NoSuchBucketPolicy"]).await?;
        Ok(reply.and_then(|reply| reply.policy))
    };
    let key = format!("bucket policy {bucket}");
    Ok(Option::clone(&*it.aws.once(&key, fetch).await?))
}

async fn bucket_policy(it: &Reading<'_>) -> Outcome {
    let bucket = it.text("Bucket")?;
    let document = first(policy(it, bucket).await?)?;
    Ok(Found::new(
        json!({"Bucket": bucket, "PolicyDocument": document}),
    ))
}
