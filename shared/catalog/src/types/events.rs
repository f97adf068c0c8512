//! EventBridge rules and their targets.

use super::prelude::*;

const RULE: &str = "aws_cloudwatch_event_rule";
const TARGET: &str = "aws_cloudwatch_event_target";
const DEFAULT_BUS: &str = "default";

pub fn types() -> Vec<ResourceType> {
    let rule = ResourceType::new("AWS::Events::Rule", &[RULE, TARGET], properties());
    vec![rule.prepare(prepare).terraform(terraform)]
}

fn properties() -> Vec<Property> {
    vec![
        text("Name").assigned(),
        text("EventBusName").default(DEFAULT_BUS).always_written(),
        text("Description"),
        text("ScheduleExpression"),
        json("EventPattern"),
        // Left out, the next update would enable a disabled rule.
        text("State").default("ENABLED").always_written(),
        text("RoleArn"),
        objects("Targets", target())
            .keyed_by("Id")
            .strict()
            .manual(),
        tags(),
    ]
}

fn target() -> Vec<Property> {
    let transformer = [
        map("InputPathsMap").tf("input_paths"),
        text("InputTemplate").redacted(),
    ];
    let retries = [
        number("MaximumEventAgeInSeconds"),
        number("MaximumRetryAttempts"),
    ];
    vec![
        text("Id").tf("target_id"),
        text("Arn"),
        text("RoleArn"),
        json_text("Input").redacted(),
        text("InputPath"),
        object("InputTransformer", transformer),
        object("RetryPolicy", retries),
        object("DeadLetterConfig", [text("Arn")]),
        object("SqsParameters", [text("MessageGroupId")]).tf("sqs_target"),
        object("KinesisParameters", [text("PartitionKeyPath")]).tf("kinesis_target"),
    ]
}

/// A template may give the bus's ARN. The provider takes the bus from the import ID, as a name.
fn prepare(rule: &mut Value) -> Result<(), Problem> {
    if let Some((_, name)) = rule["EventBusName"].text().split_once(":event-bus/") {
        let name = name.to_owned();
        rule.put("EventBusName", name);
    }
    Ok(())
}

fn terraform(rule: &Source) -> Result<Vec<Draft>, Problem> {
    let name = rule.live["Name"].text();
    let bus = rule.live["EventBusName"].as_str().unwrap_or(DEFAULT_BUS);
    let id = if bus == DEFAULT_BUS {
        name.into()
    } else {
        format!("{bus}/{name}")
    };
    let targets = rule.live["Targets"].items().iter().map(|target| {
        let target_id = target["Id"].text();
        Draft::new(TARGET, target_id, format!("{id}/{target_id}"))
            .with("rule", Expr::link(RULE, name))
            .with("event_bus_name", bus)
            .with_all(rule.body_of("Targets", target))
    });
    Ok([rule.draft().id(&id).expose("name", name)]
        .into_iter()
        .chain(targets)
        .collect())
}
