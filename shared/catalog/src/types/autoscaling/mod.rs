//! Application Auto Scaling: targets, with their scheduled actions and policies.

mod policy;
mod target;

use super::prelude::*;

const TARGET: &str = "aws_appautoscaling_target";

pub fn types() -> Vec<ResourceType> {
    vec![target::declare(), policy::declare()]
}

/// What names a target, in a target and in whatever belongs to one.
fn key_properties() -> [Property; 3] {
    [
        text("ServiceNamespace"),
        text("ResourceId").names(TARGET),
        text("ScalableDimension"),
    ]
}

fn target_id(live: &Value) -> String {
    let key = key_properties().map(|part| live[part.name].text());
    key.join("/")
}
