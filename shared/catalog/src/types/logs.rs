//! Log groups and the policy that lets services write to them.

use super::prelude::*;

pub fn types() -> Vec<ResourceType> {
    vec![group(), resource_policy()]
}

fn group() -> ResourceType {
    let properties = [
        text("LogGroupName").assigned().tf("name"),
        number("RetentionInDays"),
        text("KmsKeyId"),
        text("LogGroupClass").default("STANDARD"),
        flag("DeletionProtectionEnabled").protection(),
        tags(),
    ];
    ResourceType::new(
        "AWS::Logs::LogGroup",
        &["aws_cloudwatch_log_group"],
        properties,
    )
    .known_by("name")
    .irreplaceable()
    .terraform(|group| {
        // CloudFormation's `Arn` ends in `:*`, and the provider's `arn` does not.
        let mut draft = group.draft();
        draft.exposed.retain(|(attribute, _)| *attribute != "arn");
        Ok(vec![draft.expose(
            "arn",
            group.attribute("Arn").trim_end_matches(":*"),
        )])
    })
}

fn resource_policy() -> ResourceType {
    ResourceType::new(
        "AWS::Logs::ResourcePolicy",
        &["aws_cloudwatch_log_resource_policy"],
        [text("PolicyName"), policy("PolicyDocument")],
    )
}
