//! Brings S3's XML into CloudFormation's shape, where more than names differ.

use super::acl;
use crate::read::prelude::*;

pub fn lifecycle(mut lifecycle: Value) -> Value {
    let mut rules = lifecycle.pull("Rule").items().to_vec();
    for rule in &mut rules {
        let form = match rule.get("Filter") {
            None => "Prefix",
            Some(filter) if !filter.is_object() => "Empty",
            Some(filter) if filter["And"].is_object() => "And",
            Some(_) => "Single",
        };
        rule.put("FilterForm", form);
        flatten_filter(rule);
        let mut expiration = rule.pull("Expiration");
        shorten_date(&mut expiration);
        rule.put("ExpirationInDays", expiration.pull("Days"));
        rule.put("ExpirationDate", expiration.pull("Date"));
        merge(rule, expiration);
        let mut transitions = rule.pull("Transition").items().to_vec();
        transitions.iter_mut().for_each(shorten_date);
        rule.put("Transition", transitions);
    }
    lifecycle.put("Rule", rules);
    lifecycle
}

/// S3 adds milliseconds, which the provider leaves out.
fn shorten_date(action: &mut Value) {
    if let Some(date) = action.get_mut("Date") {
        *date = date.text().replace(".000Z", "Z").into();
    }
}

/// Moves the conditions of `Filter`, or of its `And`, up beside the other fields.
pub fn flatten_filter(holder: &mut Value) {
    let mut filter = holder.pull("Filter");
    let conjunction = filter.pull("And");
    merge(&mut filter, conjunction);
    holder.put("TagFilters", filter.pull("Tag").items());
    merge(holder, filter);
}

fn merge(into: &mut Value, from: Value) {
    if let Value::Object(fields) = from {
        fields
            .into_iter()
            .for_each(|(name, value)| into.put(&name, value));
    }
}

/// An element that says something by being there, even if it is empty.
pub fn keep_if_empty(holder: &mut Value, pointer: &str) {
    if let Some(element) = holder.pointer_mut(pointer).filter(|it| it.is_string()) {
        *element = json!({});
    }
}

pub fn replication(mut replication: Value) -> Value {
    let mut rules = replication.pull("Rule").items().to_vec();
    if rules.is_empty() {
        return Value::Null;
    }
    for rule in &mut rules {
        keep_if_empty(rule, "/Filter");
        if let Some(conjunction) = rule.pointer_mut("/Filter/And") {
            let tags = conjunction.pull("Tag");
            conjunction.put("TagFilters", tags.items());
        }
    }
    replication.put("Rule", rules);
    replication
}

pub fn notification(mut notification: Value) -> Value {
    if let Some(bus) = notification.get_mut("EventBridgeConfiguration") {
        *bus = json!({"EventBridgeEnabled": true});
    }
    notification
}

pub fn logging(mut status: Value) -> Value {
    let mut logging = status.pull("LoggingEnabled");
    keep_if_empty(&mut logging, "/TargetObjectKeyFormat/SimplePrefix");
    keep_if_empty(&mut logging, "/TargetObjectKeyFormat/PartitionedPrefix");
    if let Some(grants) = logging.get_mut("TargetGrants") {
        *grants = acl::typed(grants["Grant"].items()).into();
    }
    logging
}
