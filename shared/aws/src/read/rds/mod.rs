//! Aurora and RDS: clusters, instances, their groups, and proxies.

mod databases;
mod groups;
mod proxy;

use super::prelude::{self, *};

pub const READERS: Readers = readers! {
    "AWS::RDS::DBCluster" => databases::cluster,
    "AWS::RDS::DBClusterParameterGroup" => groups::cluster_parameter_group,
    "AWS::RDS::DBInstance" => databases::instance,
    "AWS::RDS::DBParameterGroup" => groups::parameter_group,
    "AWS::RDS::DBProxy" => proxy::proxy,
    "AWS::RDS::DBProxyEndpoint" => proxy::endpoint,
    "AWS::RDS::DBProxyTargetGroup" => proxy::target_group,
    "AWS::RDS::DBSubnetGroup" => groups::subnet_group,
};

/// Adds the tags, and the ARN as `Arn` and under CloudFormation's name for it.
async fn tagged(it: &Reading<'_>, properties: Value, name: &str, arn: Option<&str>) -> Outcome {
    let request = it.aws.rds().list_tags_for_resource();
    let request = request.set_resource_name(arn.map(Into::into));
    let tags = request.send().read().await?;
    Ok(Found::new(properties)
        .with("Tags", pairs!(tags.tag_list()))
        .attribute(name, arn)
        .attribute("Arn", arn))
}

/// RDS returns lists in no fixed order.
fn sorted<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut texts: Vec<_> = texts.into_iter().collect();
    texts.sort_unstable();
    texts
}

fn sorted_texts(texts: &[String]) -> Vec<&str> {
    sorted(texts.iter().map(String::as_str))
}
