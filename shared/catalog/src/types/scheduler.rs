//! EventBridge Scheduler's schedules and their groups.

use super::{ecs_launch::scheduled_task, prelude::*};

const GROUP: &str = "aws_scheduler_schedule_group";
const DEFAULT_GROUP: &str = "default";

pub fn types() -> Vec<ResourceType> {
    let properties = [text("Name").assigned(), tags()];
    let group = ResourceType::new("AWS::Scheduler::ScheduleGroup", &[GROUP], properties);
    vec![group.known_by("name"), schedule()]
}

fn schedule() -> ResourceType {
    let window = [text("Mode"), number("MaximumWindowInMinutes")];
    let properties = [
        text("Name").assigned(),
        text("GroupName").default(DEFAULT_GROUP).names(GROUP),
        text("Description"),
        text("ScheduleExpression"),
        text("ScheduleExpressionTimezone").default("UTC"),
        text("StartDate"),
        text("EndDate"),
        text("State").default("ENABLED"),
        text("ActionAfterCompletion").default("NONE"),
        text("KmsKeyArn"),
        object("FlexibleTimeWindow", window),
        object("Target", target()).strict(),
    ];
    ResourceType::new(
        "AWS::Scheduler::Schedule",
        &["aws_scheduler_schedule"],
        properties,
    )
    .reconcile(|_, declared, _| {
        // Scheduler keeps whole seconds.
        for date in ["StartDate", "EndDate"] {
            let in_utc = declared[date].text().strip_suffix('Z');
            if let Some((whole, _)) = in_utc.and_then(|text| text.split_once('.')) {
                let whole = format!("{whole}Z");
                declared.put(date, whole);
            }
        }
    })
    .terraform(|schedule| {
        let live = schedule.live;
        let group = live["GroupName"].as_str().unwrap_or(DEFAULT_GROUP);
        let mut draft = schedule
            .draft()
            .id(format!("{group}/{}", live["Name"].text()));
        let network = &live["Target"]["EcsParameters"]["NetworkConfiguration"];
        let is_public = network["AwsvpcConfiguration"]["AssignPublicIp"] == "ENABLED";
        draft
            .body
            .blocks_mut("target")
            .flat_map(|target| target.blocks_mut("ecs_parameters"))
            .flat_map(|task| task.blocks_mut("network_configuration"))
            .for_each(|network| network.set("assign_public_ip", is_public));
        Ok(vec![draft])
    })
}

fn target() -> Vec<Property> {
    let retries = [
        number("MaximumEventAgeInSeconds").default(86_400),
        number("MaximumRetryAttempts").default(185),
    ];
    let event = [text("DetailType"), text("Source")];
    vec![
        text("Arn"),
        text("RoleArn"),
        json_text("Input").redacted(),
        object("RetryPolicy", retries),
        object("DeadLetterConfig", [text("Arn")]),
        object("EcsParameters", task()),
        object("EventBridgeParameters", event).tf("eventbridge_parameters"),
        object("KinesisParameters", [text("PartitionKey")]),
        object("SqsParameters", [text("MessageGroupId")]),
    ]
}

fn task() -> Vec<Property> {
    let mut task = scheduled_task("AwsvpcConfiguration");
    task.extend([
        text("ReferenceId"),
        flag("EnableECSManagedTags").assigned(),
        objects("PlacementConstraints", [text("Type"), text("Expression")]),
        objects("PlacementStrategy", [text("Type"), text("Field")]).ordered(),
    ]);
    task
}
