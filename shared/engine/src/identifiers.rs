//! Finds ARNs and IDs inside text.

use std::{collections::HashMap, ops::Range};

/// Things by the ARN or ID that names them.
pub struct Identifiers<T>(HashMap<String, T>);

impl<T> Default for Identifiers<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> Identifiers<T> {
    /// Plain names are left out, as unrelated text could equal them. The first entry wins.
    pub fn insert(&mut self, identifier: &str, thing: T) {
        if is_unmistakable(identifier) {
            self.0.entry(identifier.into()).or_insert(thing);
        }
    }

    /// Each known identifier in the text. An ARN may go on, as in `arn:…:bucket/*`.
    pub fn find_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Range<usize>, &'a T)> {
        let is_separator = |c: char| c.is_ascii_whitespace() || "\"'\\,;()[]{}".contains(c);
        let mut next = 0;
        text.split(is_separator).filter_map(move |word| {
            let start = next;
            // Every separator is one byte long.
            next += word.len() + 1;
            let (length, thing) = self.longest_start_of(word)?;
            Some((start..start + length, thing))
        })
    }

    fn longest_start_of(&self, mut word: &str) -> Option<(usize, &T)> {
        while is_unmistakable(word) {
            if let Some(thing) = self.0.get(word) {
                return Some((word.len(), thing));
            }
            word = word.rsplit_once(['/', ':'])?.0;
        }
        None
    }
}

/// An ARN, a URL, a host name of AWS's, an ID such as `vpc-0abc…` or a key's, or a name that
/// CloudFormation gave its random ending.
fn is_unmistakable(text: &str) -> bool {
    const ID_PREFIXES: &[&str] = &["ns-", "srv-"];
    const LONGEST: usize = 2048;
    let is_hex_id = text.rsplit_once('-').is_some_and(|(_, digits)| {
        digits.len() >= 8 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
    });
    let is_generated = text.rsplit_once('-').is_some_and(|(start, ending)| {
        start.contains('-')
            && (12..=13).contains(&ending.len())
            && ending.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && !ending.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    text.len() <= LONGEST
        && (is_hex_id
            || is_generated
            || ["arn:", "https://"]
                .iter()
                .chain(ID_PREFIXES)
                .any(|start| text.starts_with(start))
            || text.contains(".amazonaws.com")
            || text.ends_with(".awsapprunner.com")
            || text.ends_with(".cloudfront.net"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_whole_identifiers_only() {
        let mut known = Identifiers::default();
        for identifier in [
            "arn:aws:ecs:r:1:task-definition/a:1",
            "arn:aws:s3:::b",
            "sg-0123abcd",
            "b",
        ] {
            known.insert(identifier, ());
        }
        let text = r#"é ["sg-0123abcd","sg-0123abcde"] arn:aws:s3:::b/x/* arn:aws:s3:::bb b
            arn:aws:ecs:r:1:task-definition/a:12"#;
        let found: Vec<_> = known
            .find_in(text)
            .map(|(range, ())| &text[range])
            .collect();
        assert_eq!(found, ["sg-0123abcd", "arn:aws:s3:::b"]);
    }
}
