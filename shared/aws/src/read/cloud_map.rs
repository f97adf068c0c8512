//! Cloud Map.

use super::prelude::*;

pub const READERS: Readers = readers! {
    "AWS::ServiceDiscovery::PrivateDnsNamespace" => namespace,
    "AWS::ServiceDiscovery::Service" => service,
};

/// The described object with its tags and the attributes that every Cloud Map type has.
async fn with_tags(it: &Reading<'_>, object: Value) -> Outcome {
    let arn = object["Arn"].text().to_owned();
    let tags = it
        .aws
        .cloud_map()
        .list_tags_for_resource()
        .resource_arn(&arn)
        .send()
        .read()
        .await?;
    Ok(Found::new(object)
        .with("Tags", pairs!(tags.tags()))
        .attribute("Arn", arn)
        .attribute("Id", it.id))
}

async fn namespace(it: &Reading<'_>) -> Outcome {
    let namespace = it
        .aws
        .cloud_map()
        .get_namespace()
        .id(it.id)
        .send()
        .json()
        .await?
        .pull("Namespace");
    let zone = namespace["Properties"]["DnsProperties"]["HostedZoneId"].clone();
    Ok(with_tags(it, namespace)
        .await?
        .attribute("HostedZoneId", zone))
}

async fn service(it: &Reading<'_>) -> Outcome {
    let request = it.aws.cloud_map().get_service().id(it.id);
    with_tags(it, request.send().json().await?.pull("Service")).await
}
