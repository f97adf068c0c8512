//! Which macros a template uses, and whether they can make resources of their own.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::Template;
use crate::references::children;

const TRANSFORM: &str = "Fn::Transform";
const FOR_EACH: &str = "Fn::ForEach";

pub(crate) fn is_macro_key(key: &str) -> bool {
    key == TRANSFORM || key.starts_with(FOR_EACH)
}

pub(crate) fn used(document: &Value) -> Vec<String> {
    let mut found = names(&document["Transform"]);
    collect(document, &mut found);
    let mut seen = BTreeSet::new();
    found.retain(|name| seen.insert(*name));
    found.into_iter().map(str::to_owned).collect()
}

fn collect<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    found.extend(applied_to(value));
    children(value).for_each(|child| collect(child, found));
}

/// The macros that stand among the keys of this mapping.
fn applied_to(value: &Value) -> impl Iterator<Item = &str> {
    let entries = value.as_object().into_iter().flatten();
    entries
        .filter(|(key, _)| is_macro_key(key))
        .map(|(key, call)| (key, names(call)))
        .flat_map(|(key, names)| match key.as_str() {
            TRANSFORM if names.is_empty() => vec![TRANSFORM],
            TRANSFORM => names,
            _ => vec![FOR_EACH],
        })
}

fn names(call: &Value) -> Vec<&str> {
    match call {
        Value::Null => Vec::new(),
        Value::String(name) => vec![name],
        Value::Array(calls) => calls.iter().flat_map(names).collect(),
        _ => vec![call["Name"].as_str().unwrap_or(TRANSFORM)],
    }
}

/// The first place where a macro can make a resource that the text cannot give a policy,
/// and that macro's name.
pub(crate) fn resource_maker(template: &Template) -> Option<(&str, &str)> {
    let document = template.document();
    if let Some(name) = applied_to(document).next() {
        return Some(("the template", name));
    }
    if let Some(name) = applied_to(&document["Resources"]).next() {
        let mut keys = template.entries("Resources").map(|(key, _)| key.as_str());
        let place = keys.find(|key| key.starts_with(FOR_EACH));
        return Some((place.unwrap_or("Resources"), name));
    }
    // A macro beside `Type` is handed the whole resource, policies included.
    for (logical_id, body) in template.entries("Resources") {
        if let Some(name) = applied_to(body).next() {
            return Some((logical_id, name));
        }
    }
    let transforms: BTreeSet<_> = names(&document["Transform"]).into_iter().collect();
    transforms.into_iter().find_map(|name| {
        let mut resources = template.resources();
        let expanded = match name {
            "AWS::LanguageExtensions" => None,
            "AWS::Serverless-2016-10-31" => resources.find(|resource| {
                resource.type_name.starts_with("AWS::Serverless::")
                    || resource.body.get("Connectors").is_some()
            }),
            "AWS::SecretsManager-2020-07-23" | "AWS::SecretsManager-2024-09-16" => resources
                .find(|resource| !resource.body["Properties"]["HostedRotationLambda"].is_null()),
            _ => return Some(("the template", name)),
        };
        expanded.map(|resource| (resource.logical_id, name))
    })
}
