//! Text that stands for a value the template cannot or must not give.
//!
//! Marks share the syntax of dynamic references, so they travel inside ordinary strings.

const OPENING: &str = "{{resolve:";

/// Stands for a value that only the live resource knows.
pub const LIVE: &str = "{{resolve:live}}";

/// Stands for the value of a `NoEcho` parameter.
pub fn no_echo(parameter: &str) -> String {
    format!("{OPENING}noecho:{parameter}}}}}")
}

/// Whether any part of the text comes from a `NoEcho` parameter or a secret.
pub fn is_secret(text: &str) -> bool {
    text.split(OPENING).skip(1).any(|rest| {
        ["noecho:", "secretsmanager:", "ssm-secure:"]
            .iter()
            .any(|service| rest.starts_with(service))
    })
}

/// Whether any part of the text is unknown, secret or not.
pub fn is_opaque(text: &str) -> bool {
    text.contains(OPENING)
}

/// The marks of a text, whole, without what surrounds them.
pub(crate) fn only_marks(text: &str) -> String {
    let mut marks = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(OPENING) {
        let (mark, after) = rest[start..].split_at(mark_length(&rest[start..]));
        marks.push_str(mark);
        rest = after;
    }
    marks
}

/// A reference can hold another mark, as when a secret's name is a `NoEcho` parameter.
fn mark_length(text: &str) -> usize {
    let mut open = 0_usize;
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'{' => open += 1,
            b'}' if open <= 1 => return index + 1,
            b'}' => open -= 1,
            _ => {}
        }
    }
    text.len()
}
