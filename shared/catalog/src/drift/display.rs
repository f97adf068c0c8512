//! Shows differing values to people, without the ones that must stay out of reports.

use handover_model::Difference;
use serde_json::Value;

use super::document::Gap;
use crate::{property::Kind, values::scalar_text};

const REDACTED: &str = "(redacted)";
const MAX_CHARACTERS: usize = 600;

pub fn value(kind: &Kind, value: &Value, redacted: bool) -> Option<String> {
    if value.is_null() || value.as_array().is_some_and(Vec::is_empty) {
        return None;
    }
    Some(shorten(&plain(&if redacted {
        REDACTED.into()
    } else {
        redact(kind, value)
    })))
}

/// One line for each place where two documents differ.
pub fn gaps(gaps: &[Gap], redacted: bool) -> Difference {
    let side = |pick: fn(&Gap) -> &Value| {
        let line = |gap: &Gap| {
            let text = value(
                &Kind::Json,
                pick(gap),
                redacted || is_environment(&gap.path),
            )?;
            Some(if gap.path.is_empty() {
                text
            } else {
                format!("{}: {text}", gap.path)
            })
        };
        let lines: Vec<_> = gaps.iter().filter_map(line).collect();
        (!lines.is_empty()).then(|| shorten(&lines.join("\n")))
    };
    Difference {
        template: side(|gap| &gap.declared),
        live: side(|gap| &gap.live),
    }
}

fn redact(kind: &Kind, value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| redact(kind, item)).collect(),
        Value::String(text) if matches!(kind, Kind::JsonText) => {
            serde_json::from_str(text).map_or(REDACTED.into(), |json| redact(&Kind::Json, &json))
        }
        Value::Object(map) => {
            let entry = |(key, item): (&String, &Value)| {
                let shown = match kind.fields().iter().find(|field| field.name == key) {
                    Some(field) if !field.redacted => redact(&field.kind, item),
                    None if !is_environment(key) => redact(&Kind::Json, item),
                    _ => REDACTED.into(),
                };
                (key.clone(), shown)
            };
            map.iter().map(entry).collect()
        }
        _ => value.clone(),
    }
}

/// Free-form documents, such as a state machine's, can carry a container's environment.
fn is_environment(path: &str) -> bool {
    path.split(['.', '[']).any(|key| {
        [
            "Environment",
            "EnvironmentVariables",
            "EnvironmentVariablesOverride",
        ]
        .iter()
        .any(|name| name.eq_ignore_ascii_case(key))
    })
}

fn plain(value: &Value) -> String {
    scalar_text(value).unwrap_or_else(|| value.to_string())
}

fn shorten(text: &str) -> String {
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
