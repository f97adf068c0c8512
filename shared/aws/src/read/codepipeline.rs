//! Pipelines and connections.

use super::prelude::*;

pub const READERS: Readers = readers! {
    "AWS::CodePipeline::Pipeline" => pipeline,
    "AWS::CodeStarConnections::Connection" => connection,
};

async fn pipeline(it: &Reading<'_>) -> Outcome {
    let (client, arn) = (it.aws.codepipeline(), it.arn("codepipeline", it.id));
    let mut pipeline = (client.get_pipeline().name(it.id).send().json().await?).pull("pipeline");
    let pages = client
        .list_tags_for_resource()
        .resource_arn(&arn)
        .into_paginator();
    let tags = pages.send().try_collect().json_items("tags").await?;
    let (stores, version) = (pipeline.pull("artifactStores"), pipeline.pull("version"));
    let stores = stores.as_object().into_iter().flatten();
    let stores = stores.map(|(region, store)| json!({"Region": region, "ArtifactStore": store}));
    let mut stores: Vec<_> = stores.collect();
    stores.sort_by(|a, b| a["Region"].text().cmp(b["Region"].text()));
    Ok(Found::new(pipeline)
        .with("ArtifactStores", stores)
        .with("Tags", tags)
        .attribute("Version", version)
        .attribute("Arn", arn))
}

async fn connection(it: &Reading<'_>) -> Outcome {
    let client = it.aws.connections();
    let (mut reply, tags) = try_join!(
        client.get_connection().connection_arn(it.id).send().json(),
        client
            .list_tags_for_resource()
            .resource_arn(it.id)
            .send()
            .json(),
    )?;
    let connection = reply.pull("Connection");
    Ok(Found::new(connection.clone())
        .with("Tags", &tags["Tags"])
        .attribute("ConnectionArn", it.id)
        .attribute("ConnectionStatus", &connection["ConnectionStatus"])
        .attribute("OwnerAccountId", &connection["OwnerAccountId"]))
}
