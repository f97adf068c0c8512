//! SNS topics and their policies.

use super::prelude::*;

pub const READERS: Readers = readers! {
    "AWS::SNS::Topic" => topic,
    "AWS::SNS::TopicPolicy" => topic_policy,
};

async fn attributes(it: &Reading<'_>, arn: &str) -> Result<Value, ReadError> {
    let reply = it
        .aws
        .sns()
        .get_topic_attributes()
        .topic_arn(arn)
        .send()
        .read()
        .await?;
    Ok(json!(reply.attributes()))
}

async fn topic(it: &Reading<'_>) -> Outcome {
    let tags = it
        .aws
        .sns()
        .list_tags_for_resource()
        .resource_arn(it.id)
        .send()
        .read();
    let (attributes, tags) = try_join!(attributes(it, it.id), tags)?;
    let found = Found::new(attributes).with("TopicName", last_segment(it.id));
    Ok(found
        .with("Tags", pairs!(tags.tags()))
        .attribute("TopicArn", it.id))
}

async fn topic_policy(it: &Reading<'_>) -> Outcome {
    let topics = &it.declared["Topics"];
    let mut documents = Vec::new();
    for topic in topics.items() {
        documents.push(
            attributes(it, topic.text()).await?["Policy"]
                .text()
                .to_owned(),
        );
    }
    Ok(Found::new(
        json!({"Topics": topics, "PolicyDocument": same_for_all(documents)?}),
    ))
}
