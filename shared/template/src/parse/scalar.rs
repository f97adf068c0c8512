//! The types of unquoted scalars. CloudFormation reads YAML 1.1.

use serde_json::{Number, Value};

/// The value of an unquoted scalar, or `None` if it is text.
///
/// A decimal that would be written back differently, such as `1.10`, stays text: the number
/// can be had from the text, but the spelling cannot be had from the number.
pub(crate) fn typed(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true.into()),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => {
            Some(false.into())
        }
        _ if !starts_as_number(text) => None,
        _ => integer(text).map(Value::from).or_else(|| {
            let number: Number = text.parse().ok()?;
            (number.to_string() == text).then_some(number.into())
        }),
    }
}

/// Whether text that [`typed`] left alone may be a number to CloudFormation.
pub(super) fn is_respellable(text: &str) -> bool {
    starts_as_number(text) && text.parse::<f64>().is_ok()
}

fn starts_as_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '+' | '.'))
}

fn integer(text: &str) -> Option<i64> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x', ..] => (16, &unsigned[2..]),
        [b'0', b'b', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        [b'1'..=b'9', ..] => (10, unsigned),
        _ => return None,
    };
    if !digits.chars().all(|c| c == '_' || c.is_digit(radix)) {
        return None;
    }
    let size = i64::from_str_radix(&digits.replace('_', ""), radix).ok()?;
    Some(if text.starts_with('-') { -size } else { size })
}
