//! ECS clusters.

use aws_sdk_ecs::types::ClusterField;

use super::prelude::*;

pub const READERS: Readers = readers! { "AWS::ECS::Cluster" => cluster };

async fn cluster(it: &Reading<'_>) -> Outcome {
    let fields = vec![
        ClusterField::Configurations,
        ClusterField::Settings,
        ClusterField::Tags,
    ];
    let request = it
        .aws
        .ecs()
        .describe_clusters()
        .clusters(it.id)
        .set_include(Some(fields));
    let reply = request.send().json().await?;
    let cluster = first(
        reply["clusters"]
            .items()
            .iter()
            .filter(|c| c["status"] != "INACTIVE"),
    )?;
    Ok(Found::new(cluster.clone()).attribute("Arn", &cluster["clusterArn"]))
}
