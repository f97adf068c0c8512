//! How ECS launches a task: the properties that clusters, services, rules and schedules share.

use super::prelude::*;

pub fn capacity_strategy(name: &'static str) -> Property {
    let provider = [
        text("CapacityProvider"),
        number("Weight").default(0),
        number("Base").default(0),
    ];
    objects(name, provider).keyed_by("CapacityProvider")
}

/// The task that a rule or a schedule starts. Each spells `AwsvpcConfiguration` in its own way.
pub fn scheduled_task(awsvpc: &'static str) -> Vec<Property> {
    let network = [
        texts("Subnets"),
        texts("SecurityGroups"),
        text("AssignPublicIp").default("DISABLED").manual(),
    ];
    vec![
        text("TaskDefinitionArn"),
        number("TaskCount").default(1),
        text("LaunchType"),
        text("PlatformVersion"),
        text("Group"),
        text("PropagateTags"),
        flag("EnableExecuteCommand"),
        object("NetworkConfiguration", [object(awsvpc, network).inline()]),
        capacity_strategy("CapacityProviderStrategy"),
    ]
}
