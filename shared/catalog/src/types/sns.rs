//! SNS topics and their policies.

use super::prelude::*;

const TOPIC_POLICY: &str = "aws_sns_topic_policy";

pub fn types() -> Vec<ResourceType> {
    vec![topic(), topic_policy()]
}

fn topic() -> ResourceType {
    let properties = [
        text("TopicName").assigned().tf("name"),
        text("DisplayName"),
        flag("FifoTopic"),
        flag("ContentBasedDeduplication"),
        text("FifoThroughputScope").default("Topic"),
        text("KmsMasterKeyId"),
        number("SignatureVersion").default(1),
        text("TracingConfig").default("PassThrough"),
        json("ArchivePolicy"),
        json("DeliveryPolicy"),
        tags(),
    ];
    ResourceType::new("AWS::SNS::Topic", &["aws_sns_topic"], properties).known_by("arn")
}

fn topic_policy() -> ResourceType {
    let properties = [texts("Topics").manual(), policy("PolicyDocument").manual()];
    ResourceType::new("AWS::SNS::TopicPolicy", &[TOPIC_POLICY], properties).terraform(|policy| {
        let draft = |(suffix, topic): (&str, &str)| {
            Draft::new(TOPIC_POLICY, suffix, topic)
                .with("arn", topic)
                .with("policy", encoded(&policy.live["PolicyDocument"]))
                .shared()
        };
        Ok(policy.one_for_each("Topics").map(draft).collect())
    })
}
