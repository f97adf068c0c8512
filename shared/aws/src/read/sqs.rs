//! SQS queues and their policies.

use std::sync::Arc;

use aws_sdk_sqs::types::QueueAttributeName;

use super::prelude::*;

pub const READERS: Readers = readers! {
    "AWS::SQS::Queue" => queue,
    "AWS::SQS::QueuePolicy" => queue_policy,
};

async fn attributes(it: &Reading<'_>, url: &str) -> Result<Arc<Value>, ReadError> {
    let fetch = async {
        let request = it.aws.sqs().get_queue_attributes().queue_url(url);
        let request = request.attribute_names(QueueAttributeName::All);
        Ok(request.send().json().await?.pull("Attributes"))
    };
    it.aws.once(&format!("queue {url}"), fetch).await
}

async fn queue(it: &Reading<'_>) -> Outcome {
    let tags = it.aws.sqs().list_queue_tags().queue_url(it.id).send();
    let (attributes, tags) = try_join!(attributes(it, it.id), tags.read())?;
    let has_policy = !attributes["Policy"].is_blank();
    Ok(Found::new(Value::clone(&attributes))
        .with("QueueName", last_segment(it.id))
        .with("Policy", has_policy.then_some(UNDECLARED_POLICY))
        .with("Tags", tags.tags())
        .attribute("Arn", &attributes["QueueArn"])
        .attribute("QueueUrl", it.id))
}

async fn queue_policy(it: &Reading<'_>) -> Outcome {
    let queues = it.known("Queues")?;
    let mut documents = Vec::new();
    for queue in queues.items() {
        let attributes = attributes(it, queue.text()).await?;
        documents.push(attributes["Policy"].text().to_owned());
    }
    match same_for_all(documents)? {
        document if document.is_empty() => Err(ReadError::Missing),
        document => Ok(Found::new(
            json!({"Queues": queues, "PolicyDocument": document}),
        )),
    }
}
