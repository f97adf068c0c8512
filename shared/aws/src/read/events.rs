//! EventBridge rules and their targets.

use super::prelude::*;

pub const READERS: Readers = readers! { "AWS::Events::Rule" => rule };

/// The physical ID is the name, `bus|name`, or an ARN that ends in `rule/[bus/]name`.
fn bus_and_name<'a>(it: &'a Reading) -> (&'a str, &'a str) {
    let id = it.id.split_once(":rule/").map_or(it.id, |(_, path)| path);
    id.rsplit_once(['|', '/']).unwrap_or((
        it.declared["EventBusName"].as_str().unwrap_or("default"),
        id,
    ))
}

async fn rule(it: &Reading<'_>) -> Outcome {
    let (events, (bus, name)) = (it.aws.events(), bus_and_name(it));
    let page = |token| {
        events
            .list_targets_by_rule()
            .rule(name)
            .event_bus_name(bus)
            .set_next_token(token)
            .send()
            .json()
    };
    let (rule, mut targets) = try_join!(
        events
            .describe_rule()
            .name(name)
            .event_bus_name(bus)
            .send()
            .json(),
        json_pages("Targets", "NextToken", page),
    )?;
    targets.sort_by(|a, b| a["Id"].text().cmp(b["Id"].text()));
    let arn = rule["Arn"].text().to_owned();
    let tags = events
        .list_tags_for_resource()
        .resource_arn(&arn)
        .send()
        .read()
        .await?;
    let found = Found::new(rule)
        .with("Targets", targets)
        .with("Tags", pairs!(tags.tags()));
    Ok(found
        .with("EventBusName", last_bus_segment(bus))
        .attribute("Arn", arn)
        .attribute("RuleName", name))
}

fn last_bus_segment(bus: &str) -> &str {
    bus.split_once(":event-bus/").map_or(bus, |(_, name)| name)
}
