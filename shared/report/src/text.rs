//! Keeps text as text in Markdown, HTML and shell.

use std::borrow::Cow;

/// Characters that move the cursor, end a line or reverse the text around them.
fn is_invisible(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out invisible characters, and lets `replace` write those that `special` picks.
fn escape(
    text: &str,
    special: impl Fn(char) -> bool,
    replace: impl Fn(char, &mut String),
) -> Cow<'_, str> {
    if !text.contains(|c| special(c) || is_invisible(c)) {
        return text.into();
    }
    let mut out = String::with_capacity(text.len() + 16);
    for c in text.chars() {
        if special(c) {
            replace(c, &mut out);
        } else if is_invisible(c) {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out.into()
}

/// Text for an element or a quoted attribute.
pub fn html(text: &str) -> Cow<'_, str> {
    let special = |c| matches!(c, '&' | '<' | '>' | '"' | '\'' | '\n' | '\t');
    escape(text, special, |c, out| match c {
        '&' => out.push_str("&amp;"),
        '<' => out.push_str("&lt;"),
        '>' => out.push_str("&gt;"),
        '"' => out.push_str("&quot;"),
        '\'' => out.push_str("&#39;"),
        _ => out.push(c),
    })
}

/// Text for the middle of a Markdown line or a table cell.
pub fn markdown(text: &str) -> Cow<'_, str> {
    let special = |c| "\\`*_[]<>|&~#$@".contains(c);
    let escaped = escape(text, special, |c, out| out.extend(['\\', c]));
    // GitHub makes links of bare addresses.
    if escaped.contains("://") || escaped.contains("www.") {
        let unlinked = escaped.replace("://", "\\://").replace("www.", "www\\.");
        return unlinked.into();
    }
    escaped
}

/// A Markdown code span, fenced with more backticks than the text has in a row.
pub fn code_span(text: &str) -> String {
    let text = escape(text, |_| false, |_, _| ());
    if text.is_empty() {
        return String::new();
    }
    if !text.contains('`') {
        return ["`", &text, "`"].concat();
    }
    let longest = text.split(|c| c != '`').map(str::len).max();
    let fence = "`".repeat(longest.unwrap_or(0) + 1);
    format!("{fence} {text} {fence}")
}

/// A code span in a table, where a pipe ends the cell even inside code.
pub fn code_cell(text: &str) -> String {
    if text.contains("\\|") {
        // Parsers disagree on a backslash before an escaped pipe inside code.
        return markdown(text).into();
    }
    code_span(text).replace('|', "\\|")
}

/// Sentences whose only markup is code in backticks.
fn prose(text: &str, plain: fn(&str) -> Cow<'_, str>, code: fn(&str) -> String) -> String {
    let pieces: Vec<_> = text.split('`').collect();
    // An empty piece in the middle would run two spans' fences together.
    if pieces.len().is_multiple_of(2) || text.contains("``") {
        return plain(text).into();
    }
    let mut out = String::with_capacity(text.len());
    for pair in pieces.chunks(2) {
        out.extend(pair.first().map(|piece| plain(piece)));
        out.extend(pair.get(1).map(|piece| code(piece)));
    }
    out
}

pub fn markdown_prose(text: &str) -> String {
    prose(text, markdown, code_span)
}

pub fn html_prose(text: &str) -> String {
    prose(text, html, |code| format!("<code>{}</code>", html(code)))
}

/// One shell word on one line, so that it cannot end the Markdown block around it either.
pub fn shell(text: &str) -> Cow<'_, str> {
    match shlex::try_quote(text) {
        // An interactive shell expands `!` inside the double quotes that shlex may choose.
        Ok(word) if !text.contains(|c| is_invisible(c) || c == '!') => word,
        _ => {
            let spell = |byte: u8| match byte {
                b' ' | b'-' | b'.' | b'/' => char::from(byte).to_string(),
                _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
                // A shell would cut the word at a NUL, and the rest could name something else.
                0 => "\\\\0".into(),
                _ => format!("\\{byte:03o}"),
            };
            format!("$'{}'", text.bytes().map(spell).collect::<String>()).into()
        }
    }
}

/// "1 stack", "2 stacks".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
