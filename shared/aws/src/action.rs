//! The IAM action that allows a call, which a denial must name for its remedy to work.

use std::any::type_name;

/// The SDK crate of an error type such as `aws_sdk_ec2::operation::describe_vpcs::DescribeVpcsError`.
pub fn sdk<E>() -> &'static str {
    type_name::<E>().split("::").next().unwrap_or_default()
}

/// The action of the call that fails with `E`.
pub fn of<E>() -> String {
    let error = type_name::<E>().rsplit("::").next().unwrap_or_default();
    let service = match sdk::<E>().trim_start_matches("aws_sdk_") {
        "apigatewayv2" => return "apigateway:GET".into(),
        "applicationautoscaling" => "application-autoscaling",
        "cloudwatchlogs" => "logs",
        "codestarconnections" => "codestar-connections",
        "efs" => "elasticfilesystem",
        "elasticloadbalancingv2" => "elasticloadbalancing",
        "eventbridge" => "events",
        "opensearch" => "es",
        "sfn" => "states",
        same => same,
    };
    let name = match (service, error.trim_end_matches("Error")) {
        ("s3", operation) => s3(operation),
        (_, operation) => operation,
    };
    format!("{service}:{name}")
}

fn s3(operation: &str) -> &str {
    match operation {
        "GetBucketAccelerateConfiguration" => "GetAccelerateConfiguration",
        "GetBucketCors" => "GetBucketCORS",
        "GetBucketEncryption" => "GetEncryptionConfiguration",
        "GetBucketLifecycleConfiguration" => "GetLifecycleConfiguration",
        "GetBucketNotificationConfiguration" => "GetBucketNotification",
        "GetBucketReplication" => "GetReplicationConfiguration",
        "GetObjectLockConfiguration" => "GetBucketObjectLockConfiguration",
        "GetPublicAccessBlock" => "GetBucketPublicAccessBlock",
        "HeadBucket" | "ListObjectsV2" => "ListBucket",
        "ListBucketAnalyticsConfigurations" => "GetAnalyticsConfiguration",
        "ListBucketIntelligentTieringConfigurations" => "GetIntelligentTieringConfiguration",
        "ListBucketInventoryConfigurations" => "GetInventoryConfiguration",
        "ListBucketMetricsConfigurations" => "GetMetricsConfiguration",
        "ListBuckets" => "ListAllMyBuckets",
        same => same,
    }
}
