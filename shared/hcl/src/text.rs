//! String literals that give back their text byte for byte.

use std::fmt::Write;

use crate::Part;

const DELIMITER: &str = "EOT";

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", escape(text, false))
}

pub fn quoted_template(parts: &[Part]) -> String {
    let mut out = String::from('"');
    for part in parts {
        match part {
            Part::Text(text) => out += &escape(text, false),
            Part::Code(code) => {
                // `$${` would read as an escape.
                let kept = out.trim_end_matches('$').len();
                let dollars = out.split_off(kept).len();
                let _ = write!(out, "{}${{{code}}}", "\\u0024".repeat(dollars));
            }
        }
    }
    out + "\""
}

/// An object key. It is kept to ASCII, because `terraform fmt` aligns by grapheme.
pub fn key(text: &str) -> String {
    let mut characters = text.chars();
    let is_identifier = characters
        .next()
        .is_some_and(|c| c.is_ascii_alphabetic() || c == '_')
        && characters.all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if is_identifier && !matches!(text, "for" | "if" | "in" | "null" | "true" | "false") {
        text.into()
    } else {
        format!("\"{}\"", escape(text, true))
    }
}

/// Text of several lines as a heredoc, if a heredoc can hold it exactly.
pub fn heredoc(parts: &[Part], indent: &str) -> Option<String> {
    let mut source = String::new();
    for part in parts {
        match part {
            Part::Text(text)
                if text
                    .bytes()
                    .all(|b| b == b'\n' || (b' '..=b'~').contains(&b)) =>
            {
                source += &escape_markers(text);
            }
            Part::Code(code) if !source.ends_with('$') => {
                let _ = write!(source, "${{{code}}}");
            }
            _ => return None,
        }
    }
    let lines: Vec<_> = source
        .strip_suffix('\n')
        .unwrap_or(&source)
        .split('\n')
        .collect();
    // `<<-` strips the common indent, so the first line must have none of its own.
    let starts_flush = lines
        .first()
        .is_some_and(|line| line.starts_with(|c| c != ' '));
    if lines.len() < 2 || !starts_flush || lines.iter().any(|line| line.trim() == DELIMITER) {
        return None;
    }
    let mut out = format!("<<-{DELIMITER}\n");
    for line in lines {
        if !line.is_empty() {
            // An empty interpolation keeps editors from trimming the line.
            let guard = if line.ends_with(' ') { r#"${""}"# } else { "" };
            let _ = write!(out, "{indent}  {line}{guard}");
        }
        out.push('\n');
    }
    let _ = write!(out, "{indent}{DELIMITER}");
    Some(if source.ends_with('\n') {
        out
    } else {
        format!("chomp({out}\n{indent})")
    })
}

fn escape(text: &str, ascii_only: bool) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\\' => out += "\\\\",
            '"' => out += "\\\"",
            '\n' => out += "\\n",
            '\r' => out += "\\r",
            '\t' => out += "\\t",
            ' '..='~' => out.push(character),
            _ if character.is_alphanumeric() && !ascii_only => out.push(character),
            '\0'..='\u{ffff}' => out += &format!("\\u{:04X}", u32::from(character)),
            _ => out += &format!("\\U{:08X}", u32::from(character)),
        }
    }
    if out.contains('{') {
        escape_markers(&out)
    } else {
        out
    }
}

fn escape_markers(text: &str) -> String {
    text.replace("${", "$${").replace("%{", "%%{")
}
