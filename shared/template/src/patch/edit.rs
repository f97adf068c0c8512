//! The text edits of a retain patch, in the style of the text around them.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;

use super::{PatchError, TEMPLATE_URL};
use crate::Template;
use crate::parse::{Entry, Style};
use crate::template::{POLICIES, RETAIN};

const BREAKS: [char; 2] = ['\n', '\r'];
const WHITESPACE: [char; 4] = [' ', '\t', '\n', '\r'];

pub(super) struct Edit<'a> {
    logical_id: &'a str,
    span: Range<usize>,
    text: String,
}

type Change = (Range<usize>, String);

/// The edits, in text order. Where a key is repeated, only the last counts and is edited.
pub(super) fn plan<'a>(
    template: &'a Template,
    child_urls: &BTreeMap<String, String>,
) -> Result<Vec<Edit<'a>>, PatchError> {
    let written = template.outline.last().into_iter();
    let entries: BTreeMap<_, _> = written
        .flat_map(|resources| &resources.children)
        .map(|entry| (entry.key.as_str(), entry))
        .collect();
    let mut edits = Vec::new();
    for resource in template.resources() {
        let logical_id = resource.logical_id;
        let url = child_urls.get(logical_id);
        let changes = entries
            .get(logical_id)
            .and_then(|entry| changes(&template.text, entry, resource.body, url))
            .ok_or_else(|| layout(logical_id))?;
        edits.extend(changes.into_iter().map(|(span, text)| Edit {
            logical_id,
            span,
            text,
        }));
    }
    edits.sort_by_key(|edit| edit.span.start);
    Ok(edits)
}

pub(super) fn apply(text: &str, edits: &[Edit]) -> Result<String, PatchError> {
    let mut patched = String::with_capacity(text.len() + text.len() / 4);
    let mut copied = 0;
    for edit in edits {
        let kept = text.get(copied..edit.span.start);
        patched.push_str(kept.ok_or_else(|| layout(edit.logical_id))?);
        patched.push_str(&edit.text);
        copied = edit.span.end;
    }
    patched.push_str(text.get(copied..).unwrap_or_default());
    Ok(patched)
}

/// Names the resource whose edit makes the text unreadable.
pub(super) fn blame(text: &str, edits: &[Edit]) -> PatchError {
    let counts: Vec<_> = (1..=edits.len()).collect();
    let harmless = counts.partition_point(|count| {
        apply(text, &edits[..*count]).is_ok_and(|patched| Template::parse(&patched).is_ok())
    });
    layout(edits.get(harmless).map_or("", |edit| edit.logical_id))
}

fn layout(logical_id: &str) -> PatchError {
    let logical_id = logical_id.to_owned();
    PatchError::Layout { logical_id }
}

fn changes(text: &str, entry: &Entry, body: &Value, url: Option<&String>) -> Option<Vec<Change>> {
    let first_key = entry.children.first()?.key_span.start;
    // JSON, or YAML written to look like it.
    let is_quoted = entry.style == Style::Flow && text.get(first_key..)?.starts_with('"');
    let quote = if is_quoted { "\"" } else { "" };
    let mut changes = Vec::new();
    let mut missing = Vec::new();
    for policy in POLICIES {
        match child(entry, policy) {
            Some(_) if body[policy] == RETAIN => {}
            Some(old) => {
                let quote = own_quote(text, old).unwrap_or(quote);
                changes.push(replace(text, old, format!("{quote}{RETAIN}{quote}"))?);
            }
            None => missing.push(format!("{quote}{policy}{quote}: {quote}{RETAIN}{quote}")),
        }
    }
    if !missing.is_empty() {
        changes.push(match entry.style {
            Style::Flow => insert_in_braces(text, entry.value_span.start, &missing)?,
            _ => insert_lines(text, first_key, &missing)?,
        });
    }
    if let Some(url) = url.filter(|url| body["Properties"][TEMPLATE_URL] != **url) {
        let old = child(child(entry, "Properties")?, TEMPLATE_URL)?;
        changes.push(replace(text, old, quoted(url))?);
    }
    Some(changes)
}

fn child<'a>(entry: &'a Entry, key: &str) -> Option<&'a Entry> {
    entry.children.iter().rfind(|child| child.key == key)
}

fn own_quote<'a>(text: &'a str, entry: &Entry) -> Option<&'a str> {
    let start = entry.value_span.start;
    text.get(start..=start)
        .filter(|_| entry.style == Style::Quoted)
}

/// A string that YAML 1.1 and JSON read alike.
fn quoted(text: &str) -> String {
    let mut quoted = String::new();
    for c in Value::from(text).to_string().chars() {
        match c {
            '\u{7f}'..='\u{9f}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => quoted.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => quoted.push(c),
        }
    }
    quoted
}

fn replace(text: &str, old: &Entry, new: String) -> Option<Change> {
    if !old.is_tagged && matches!(old.style, Style::Plain | Style::Quoted | Style::Flow) {
        return Some((old.value_span.clone(), new));
    }
    let after_key = text.get(old.key_span.end..)?.trim_start_matches(WHITESPACE);
    let after_colon = text.len() - after_key.strip_prefix(':')?.len();
    // A block scalar's span takes in the line breaks after it.
    let written = text.get(..old.value_span.end)?.trim_end_matches(WHITESPACE);
    let end = written.len().max(after_colon);
    Some((after_colon..end, format!(" {new}")))
}

/// Puts lines above the first key, since the end of a block is not marked in the text.
fn insert_lines(text: &str, first_key: usize, lines: &[String]) -> Option<Change> {
    let line_start = text.get(..first_key)?.rfind(BREAKS)? + 1;
    let (above, line) = text.split_at(line_start);
    let indent = &line[..line.len() - line.trim_start_matches(' ').len()];
    let line_break = if above.ends_with("\r\n") {
        "\r\n"
    } else {
        &above[line_start - 1..]
    };
    let inserted = lines.iter().flat_map(|line| [indent, line, line_break]);
    Some((line_start..line_start, inserted.collect()))
}

/// Puts entries after the opening brace, spaced as the first key is.
fn insert_in_braces(text: &str, brace: usize, entries: &[String]) -> Option<Change> {
    let inside = text.get(brace..)?.strip_prefix('{')?;
    let space = &inside[..inside.len() - inside.trim_start_matches(WHITESPACE).len()];
    let after_comma = if space.is_empty() { " " } else { "" };
    let inserted = entries
        .iter()
        .flat_map(|entry| [space, entry, ",", after_comma]);
    Some((brace + 1..brace + 1, inserted.collect()))
}
