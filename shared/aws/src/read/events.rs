//! EventBridge buses, rules and their targets.

use super::prelude::*;

pub const READERS: Readers = readers! {
    "AWS::Events::EventBus" => bus,
    "AWS::Events::Rule" => rule,
};

async fn tags(it: &Reading<'_>, arn: &str) -> Result<Value, ReadError> {
    let request = it.aws.events().list_tags_for_resource().resource_arn(arn);
    let reply = request.send().read().await?;
    Ok(pairs!(reply.tags()))
}

async fn bus(it: &Reading<'_>) -> Outcome {
    let request = it.aws.events().describe_event_bus().name(it.id);
    let bus = request.send().json().await?;
    let arn = bus["Arn"].text().to_owned();
    let tags = tags(it, &arn).await?;
    Ok(Found::new(bus).with("Tags", tags).attribute("Arn", arn))
}

/// The physical ID is the name, `bus|name`, or an ARN that ends in `rule/[bus/]name`.
fn bus_and_name<'a>(it: &'a Reading) -> Result<(&'a str, &'a str), ReadError> {
    let id = it.id.split_once(":rule/").map_or(it.id, |(_, path)| path);
    match id.rsplit_once(['|', '/']) {
        Some(both) => Ok(both),
        None => Ok((it.known("EventBusName")?.as_str().unwrap_or("default"), id)),
    }
}

async fn rule(it: &Reading<'_>) -> Outcome {
    let (events, (bus, name)) = (it.aws.events(), bus_and_name(it)?);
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
    let tags = tags(it, &arn).await?;
    let found = Found::new(rule).with("Targets", targets).with("Tags", tags);
    Ok(found
        .with("EventBusName", last_bus_segment(bus))
        .attribute("Arn", arn)
        .attribute("RuleName", name))
}

fn last_bus_segment(bus: &str) -> &str {
    bus.split_once(":event-bus/").map_or(bus, |(_, name)| name)
}
