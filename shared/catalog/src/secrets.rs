//! Replaces each live value whose template side is a secret with the template's mark.

use handover_template::mark;
use serde_json::Value;

use crate::{
    property::{Kind, Property},
    values::{ValueExt, find_text},
};

pub fn withhold(fields: &[Property], declared: &Value, live: &mut Value) {
    for field in fields {
        if let Some(live) = live.get_mut(field.name) {
            withhold_in(&field.kind, field.key, &declared[field.name], live);
        }
    }
}

fn withhold_in(kind: &Kind, key: Option<&str>, declared: &Value, live: &mut Value) {
    let Some(secret) = find_text(declared, mark::is_secret) else {
        return;
    };
    match (kind, declared, &mut *live) {
        (Kind::Object(fields) | Kind::Attributes(fields), Value::Object(_), _) => {
            withhold(fields, declared, live);
        }
        (Kind::Map | Kind::Tags, Value::Object(declared), Value::Object(live)) => {
            for (name, value) in live {
                withhold_in(
                    &Kind::Text,
                    None,
                    declared.get(name).unwrap_or(&Value::Null),
                    value,
                );
            }
        }
        (Kind::List(item), Value::Array(declared), Value::Array(live)) => {
            for (index, value) in live.iter_mut().enumerate() {
                let same_key = |known: &&Value| key.is_some_and(|key| known[key] == value[key]);
                match declared.iter().find(same_key) {
                    Some(known) => withhold_in(item, None, known, value),
                    None if declared.contains(value) => {}
                    // Nothing says which item this is, so it could hold the secret of any.
                    // The one at its own position goes last, and so has the last word.
                    None => {
                        for known in declared.iter().chain(declared.get(index)) {
                            withhold_in(item, None, known, value);
                        }
                    }
                }
            }
        }
        (_, _, live) if live.is_blank() => {}
        (_, Value::String(_), _) => *live = declared.clone(),
        _ => *live = format!("the whole value around {secret}").into(),
    }
}
