//! SNS topics, their policies and subscriptions.

use handover_template::mark;

use super::prelude::*;

pub const READERS: Readers = readers! {
    "AWS::SNS::Topic" => topic,
    "AWS::SNS::TopicPolicy" => topic_policy,
    "AWS::SNS::Subscription" => subscription,
};

/// Each protocol whose deliveries can be logged, and how its attributes' names start.
const LOGGED: [(&str, &str); 5] = [
    ("application", "Application"),
    ("firehose", "Firehose"),
    ("http/s", "HTTP"),
    ("lambda", "Lambda"),
    ("sqs", "SQS"),
];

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
    let (attributes, tags, subscriptions, protection) = try_join!(
        attributes(it, it.id),
        tags,
        inline_subscriptions(it),
        data_protection(it)
    )?;
    let logging = delivery_logging(&attributes);
    let found = Found::new(attributes).with("TopicName", last_segment(it.id));
    Ok(found
        .with("DeliveryStatusLogging", logging)
        .with("Subscription", subscriptions)
        .with("DataProtectionPolicy", protection)
        .with("Tags", pairs!(tags.tags()))
        .attribute("TopicArn", it.id))
}

fn delivery_logging(attributes: &Value) -> Vec<Value> {
    let of_protocol = |(protocol, start): (&str, &str)| {
        let mut logging = Value::Null;
        for name in [
            "SuccessFeedbackRoleArn",
            "SuccessFeedbackSampleRate",
            "FailureFeedbackRoleArn",
        ] {
            let value = &attributes[format!("{start}{name}")];
            if !value.is_blank() {
                logging.put(name, value.clone());
            }
        }
        // The console leaves a rate of 0 on protocols that it does not log.
        if logging.is_null() || logging == json!({"SuccessFeedbackSampleRate": "0"}) {
            return None;
        }
        logging.put("Protocol", protocol);
        Some(logging)
    };
    LOGGED.into_iter().filter_map(of_protocol).collect()
}

async fn data_protection(it: &Reading<'_>) -> Result<Option<String>, ReadError> {
    if !it.declares("DataProtectionPolicy") {
        return Ok(None);
    }
    let request = it.aws.sns().get_data_protection_policy();
    let reply = request.resource_arn(it.id).send().read().await?;
    Ok(reply.data_protection_policy)
}

/// Those that the topic's template lists, in its order. Any others belong to their subscribers.
async fn inline_subscriptions(it: &Reading<'_>) -> Result<Vec<Value>, ReadError> {
    let declared = it.declared["Subscription"].items();
    if declared.is_empty() {
        return Ok(Vec::new());
    }
    let request = it.aws.sns().list_subscriptions_by_topic().topic_arn(it.id);
    let pages = request.into_paginator().items().send();
    let listed = pages.try_collect().read().await?;
    let is_spelt_out = |endpoint: &str| declared.iter().any(|item| item["Endpoint"] == endpoint);
    let mut found = Vec::new();
    for wanted in declared {
        let (protocol, endpoint) = (wanted["Protocol"].text(), wanted["Endpoint"].text());
        let mut candidates = listed.iter().filter(|live| {
            let address = live.endpoint().unwrap_or_default();
            protocol.eq_ignore_ascii_case(live.protocol().unwrap_or_default())
                && (address == endpoint || (mark::is_opaque(endpoint) && !is_spelt_out(address)))
        });
        match (candidates.next(), candidates.next()) {
            (Some(live), None) => {
                let arn = live.subscription_arn().unwrap_or_default();
                found.push(subscription_attributes(it, arn).await?);
            }
            // Without the hidden endpoint, the others' secrets would go to the wrong variables.
            _ if mark::is_opaque(endpoint) => {
                return Err(ReadError::Failed(format!(
                    "Its {protocol} subscription has a hidden endpoint, and was not found exactly once."
                )));
            }
            _ => {}
        }
    }
    Ok(found)
}

async fn subscription(it: &Reading<'_>) -> Outcome {
    Ok(Found::new(subscription_attributes(it, it.id).await?).attribute("Arn", it.id))
}

async fn subscription_attributes(it: &Reading<'_>, arn: &str) -> Result<Value, ReadError> {
    // SNS lists "PendingConfirmation" or "Deleted" in place of such a subscription's ARN.
    let Some(region) = arn.split(':').nth(3) else {
        let reason = "A subscription is not confirmed, so it has no ARN to import.";
        return Err(ReadError::Failed(reason.into()));
    };
    let aws = it.aws.in_region(region);
    let request = aws.sns().get_subscription_attributes();
    let reply = request.subscription_arn(arn).send().read().await?;
    let mut attributes = json!(reply.attributes());
    if attributes["Endpoint"].text().contains(":****@") {
        let reason = "A subscription's endpoint has a password, which SNS does not return.";
        return Err(ReadError::Failed(reason.into()));
    }
    // SNS keeps the scope of a filter that was removed, and the provider refuses it alone.
    if matches!(attributes["FilterPolicy"].text(), "" | "{}") {
        attributes.pull("FilterPolicy");
        attributes.pull("FilterPolicyScope");
    }
    Ok(attributes)
}

async fn topic_policy(it: &Reading<'_>) -> Outcome {
    let topics = it.known("Topics")?;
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
