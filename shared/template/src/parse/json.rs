//! Tokens of a JSON text. YAML forbids some of what JSON allows, so JSON has its own reader.

use std::borrow::Cow;

use serde_json::Value;

use super::{Kind, ParseError, Style, Token, Tokens, line_at};

pub(super) fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{') && serde_json::from_str::<Value>(text).is_ok()
}

/// Only finds where tokens lie: the text must have passed [`is_json`].
pub(super) struct JsonTokens<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> JsonTokens<'a> {
    pub fn new(text: &'a str, offset: usize) -> Self {
        JsonTokens { text, offset }
    }

    fn unquote(&self, quoted: &'a str) -> Result<Cow<'a, str>, ParseError> {
        if !quoted.contains('\\') {
            return Ok(quoted.trim_matches('"').into());
        }
        serde_json::from_str(quoted)
            .map(Cow::Owned)
            .map_err(|error| ParseError::Syntax {
                line: line_at(self.text, self.offset),
                problem: error.to_string(),
            })
    }
}

impl<'a> Tokens<'a> for JsonTokens<'a> {
    fn next(&mut self) -> Result<Option<Token<'a>>, ParseError> {
        let rest = self.text[self.offset..].trim_start_matches(is_separator);
        let (kind, style, length) = match rest.as_bytes().first() {
            None => return Ok(None),
            Some(b'{') => (Kind::Mapping, Style::Flow, 1),
            Some(b'[') => (Kind::List, Style::Flow, 1),
            Some(b'}' | b']') => (Kind::End, Style::Flow, 1),
            Some(b'"') => {
                let length = quoted_length(rest);
                let text = self.unquote(&rest[..length])?;
                (Kind::Scalar(text), Style::Quoted, length)
            }
            Some(_) => {
                let end = rest.find(|c| is_separator(c) || c == '}' || c == ']');
                let length = end.unwrap_or(rest.len());
                (Kind::Scalar(rest[..length].into()), Style::Plain, length)
            }
        };
        let start = self.text.len() - rest.len();
        self.offset = start + length;
        Ok(Some(Token {
            kind,
            style,
            tag: None,
            span: start..self.offset,
        }))
    }
}

fn is_separator(c: char) -> bool {
    c.is_ascii_whitespace() || c == ',' || c == ':'
}

fn quoted_length(text: &str) -> usize {
    let mut escaped = false;
    for (index, byte) in text.bytes().enumerate().skip(1) {
        if byte == b'"' && !escaped {
            return index + 1;
        }
        escaped = byte == b'\\' && !escaped;
    }
    text.len()
}
