//! ECS services.

use aws_sdk_ecs::types::ServiceField;

use super::{autoscaling, prelude::*};

pub const READERS: Readers = readers! { "AWS::ECS::Service" => service };

/// The most that `DescribeServices` takes.
const SERVICES_PER_CALL: usize = 10;

/// ECS reports these on each deployment, and not on the service.
const OF_DEPLOYMENT: [&str; 3] = [
    "serviceConnectConfiguration",
    "volumeConfigurations",
    "vpcLatticeConfigurations",
];

/// The oldest ARNs lack the cluster.
fn cluster<'a>(it: &'a Reading) -> Result<&'a str, ReadError> {
    match it.id.split('/').collect::<Vec<_>>()[..] {
        [_, cluster, _] => Ok(cluster),
        _ if it.declared["Cluster"].is_blank() => Ok("default"),
        _ => it.text("Cluster").map(last_segment),
    }
}

/// The services to describe in one call with this one.
async fn batch(it: &Reading<'_>, cluster: &str) -> Result<Vec<String>, ReadError> {
    if it.prefers_listings {
        let request = it
            .aws
            .ecs()
            .list_services()
            .cluster(cluster)
            .max_results(100);
        let fetch = async {
            request
                .into_paginator()
                .items()
                .send()
                .try_collect()
                .read()
                .await
        };
        let all = it
            .aws
            .once(&format!("services of {cluster}"), fetch)
            .await?;
        let has_it = |batch: &&[String]| batch.iter().any(|arn| arn == it.id);
        if let Some(batch) = all.chunks(SERVICES_PER_CALL).find(has_it) {
            return Ok(batch.to_vec());
        }
    }
    Ok(vec![last_segment(it.id).into()])
}

async fn describe(it: &Reading<'_>, cluster: &str) -> Result<Value, ReadError> {
    let batch = batch(it, cluster).await?;
    let key = format!("services {} of {cluster}", batch.join(" "));
    let request = it.aws.ecs().describe_services().cluster(cluster);
    let request = request
        .set_services(Some(batch))
        .include(ServiceField::Tags);
    let reply = it.aws.once(&key, request.send().json()).await?;
    let name = last_segment(it.id);
    let is_it = |service: &&Value| service["serviceName"] == name && service["status"] == "ACTIVE";
    first(reply["services"].items().iter().filter(is_it).cloned())
}

async fn service(it: &Reading<'_>) -> Outcome {
    let (cluster, name) = (cluster(it)?, last_segment(it.id));
    let resource_id = format!("service/{cluster}/{name}");
    let (mut service, targets) = try_join!(
        describe(it, cluster),
        autoscaling::targets(it, "ecs", &resource_id)
    )?;
    let deployments = service.pull("deployments");
    if let Some(primary) = deployments
        .items()
        .iter()
        .find(|each| each["status"] == "PRIMARY")
    {
        for name in OF_DEPLOYMENT {
            service.put(name, primary[name].clone());
        }
    }
    let spellings = namespace_spellings(it, &service).await?;
    let arn = service["serviceArn"].clone();
    Ok(Found::new(service)
        .attribute("Name", name)
        .attribute("ServiceArn", arn)
        .attribute(
            "ScaledMinimum",
            targets.first().map(|target| &target["MinCapacity"]),
        )
        .attribute("NamespaceSpellings", spellings))
}

/// The ARN and names of the Service Connect namespace, if the template and ECS each use one.
async fn namespace_spellings(
    it: &Reading<'_>,
    service: &Value,
) -> Result<Option<Value>, ReadError> {
    let declared = it.declared["ServiceConnectConfiguration"]["Namespace"].text();
    let live = service["serviceConnectConfiguration"]["namespace"].text();
    let arn = match (declared.starts_with("arn:"), live.starts_with("arn:")) {
        (true, false) => declared,
        (false, true) if !declared.is_empty() => live,
        _ => return Ok(None),
    };
    let request = it.aws.cloud_map().get_namespace().id(last_segment(arn));
    let fetch = request.send().optional(&["NamespaceNotFound"]);
    let reply = it.aws.once(&format!("namespace {arn}"), fetch).await?;
    let namespace = Option::as_ref(&reply).and_then(|reply| reply.namespace());
    Ok(namespace.map(|namespace| {
        let http = namespace
            .properties()
            .and_then(|all| all.http_properties()?.http_name());
        [Some(arn), namespace.name(), http]
            .into_iter()
            .flatten()
            .collect()
    }))
}
