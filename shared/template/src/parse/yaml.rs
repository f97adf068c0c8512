//! Tokens of a YAML text. The only module that knows the YAML library.

use std::ops::Range;

use granit_parser::{
    ErrorKind, Event, Parser, ScalarStyle, ScanError, Span, StrInput, StructureStyle, Tag,
};

use super::{Kind, ParseError, Style, Token, Tokens};

pub(super) struct YamlTokens<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// The length of the byte-order mark, which the parser does not see.
    start: usize,
}

impl<'a> YamlTokens<'a> {
    pub fn new(text: &'a str, start: usize) -> Self {
        let options = granit_parser::options! {
            emit_comments: false,
            // As YAML 1.1 parsers do.
            block_scalar_eof_without_line_feed: true,
        };
        YamlTokens {
            parser: Parser::new_from_str_with_options(&text[start..], options),
            start,
        }
    }

    fn bytes(&self, span: Span) -> Range<usize> {
        let range = span.byte_range().unwrap_or_default();
        range.start + self.start..range.end + self.start
    }
}

impl<'a> Tokens<'a> for YamlTokens<'a> {
    fn next(&mut self) -> Result<Option<Token<'a>>, ParseError> {
        while let Some(next) = self.parser.next() {
            let (event, span) = next.map_err(refusal)?;
            let (kind, style, tag) = match event {
                Event::Scalar {
                    value, style, tag, ..
                } => match scalar_style(style) {
                    Style::Omitted => (Kind::Scalar("".into()), Style::Omitted, tag),
                    style => (Kind::Scalar(value), style, tag),
                },
                Event::SequenceStart { style, tag, .. } => (Kind::List, layout(style), tag),
                Event::MappingStart { style, tag, .. } => (Kind::Mapping, layout(style), tag),
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    (Kind::End, Style::Plain, None)
                }
                Event::Alias { .. } | Event::UnresolvedAlias { .. } => {
                    let line = span.start.line();
                    return Err(ParseError::Alias { line });
                }
                _ => continue,
            };
            // An omitted value has no place of its own, but its tag has.
            let span = match style {
                Style::Omitted => span.tag_span().unwrap_or(span),
                _ => span,
            };
            return Ok(Some(Token {
                kind,
                style,
                tag: tag.as_deref().map(tag_name),
                span: self.bytes(span),
            }));
        }
        Ok(None)
    }
}

fn refusal(error: ScanError) -> ParseError {
    let line = error.marker().line();
    match error.kind() {
        // The scanner reads ahead, so it can meet its own, higher limit first.
        ErrorKind::RecursionLimitExceeded => ParseError::TooDeep { line },
        _ => ParseError::Syntax {
            line,
            problem: error.info(),
        },
    }
}

fn scalar_style(style: ScalarStyle) -> Style {
    match style {
        ScalarStyle::Plain { implicit: true, .. } => Style::Omitted,
        ScalarStyle::Plain { .. } => Style::Plain,
        ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. } => Style::Quoted,
        _ => Style::Block,
    }
}

fn layout(style: StructureStyle) -> Style {
    match style {
        StructureStyle::Flow => Style::Flow,
        _ => Style::Block,
    }
}

fn tag_name(tag: &Tag) -> String {
    match tag.core_suffix() {
        Some(suffix) => format!("!!{suffix}"),
        None => [tag.handle(), tag.suffix()].concat(),
    }
}
