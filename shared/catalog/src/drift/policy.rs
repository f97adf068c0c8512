//! One spelling for IAM-style policies that mean the same.

use serde_json::{Map, Value};

use crate::values::{ValueExt, scalar_text};

/// What a policy without `Version` is taken to have.
const OLDEST_VERSION: &str = "2008-10-17";

pub fn normalise(policy: &Value) -> Value {
    let Some(given) = policy.as_object() else {
        return policy.clone();
    };
    let mut out = Map::from_iter([("Version".into(), OLDEST_VERSION.into())]);
    for (key, value) in given {
        let value = match key.as_str() {
            // Labels grant nothing, and some services add their own.
            "Id" => continue,
            "Statement" => value.items().iter().map(statement).collect(),
            _ => value.clone(),
        };
        out.insert(key.clone(), value);
    }
    out.into()
}

fn statement(statement: &Value) -> Value {
    let Some(given) = statement.as_object() else {
        return statement.clone();
    };
    let entry = |(key, value): (&String, &Value)| {
        let value = match key.as_str() {
            "Sid" => return None,
            "Action" | "NotAction" => set(value, |action| action.to_ascii_lowercase()),
            "Resource" | "NotResource" => set(value, |resource| resource),
            "Principal" | "NotPrincipal" if value == "*" => Value::from_iter([("AWS", ["*"])]),
            "Principal" | "NotPrincipal" => each(value, |names| set(names, account_of_root)),
            "Condition" if value.is_blank() => return None,
            "Condition" => each(value, |tests| {
                each(tests, |values| set(values, |value| value))
            }),
            _ => value.clone(),
        };
        Some((key.clone(), value))
    };
    given.iter().filter_map(entry).collect()
}

fn each(object: &Value, map: impl Fn(&Value) -> Value) -> Value {
    match object.as_object() {
        Some(object) => object
            .iter()
            .map(|(key, value)| (key.clone(), map(value)))
            .collect(),
        None => object.clone(),
    }
}

fn set(value: &Value, spell: fn(String) -> String) -> Value {
    let text = |item: &Value| spell(scalar_text(item).unwrap_or_else(|| item.to_string()));
    // CloudFormation flattens a list that a function put inside another.
    let mut items: Vec<_> = value
        .items()
        .iter()
        .flat_map(ValueExt::items)
        .map(text)
        .collect();
    items.sort();
    items.dedup();
    items.into()
}

/// AWS rewrites a bare account ID as the account's root.
fn account_of_root(principal: String) -> String {
    match principal.split(':').collect::<Vec<_>>()[..] {
        ["arn", _, "iam", "", account, "root"] => account.into(),
        _ => principal,
    }
}
