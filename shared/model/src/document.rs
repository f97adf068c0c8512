//! Reads and writes JSON documents, in the encodings that people's tools save them in.

use std::borrow::Cow;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// The format that this release writes, and the newest that it reads.
pub const FORMAT: u32 = 1;

/// The largest stored document that is read. The inventory of 2,000 stacks is well below it.
pub const MAX_BYTES: usize = 256 << 20;

/// The most JSON values in one document. Each takes far more room in memory than in the text.
pub const MAX_VALUES: usize = 12_000_000;

/// How deeply lists and objects may nest: as deeply as serde_json reads them.
pub const MAX_DEPTH: usize = 127;

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum DocumentError {
    #[error("it is empty")]
    Empty,
    #[error("it is larger than the limit of {limit} bytes")]
    TooLarge { limit: usize },
    #[error("it is too complex: the limit is about {MAX_VALUES} JSON values")]
    TooComplex,
    #[error("it nests more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("it is not text (UTF-8 or UTF-16)")]
    Binary,
    #[error("it ends too early; write or download it again")]
    Truncated,
    #[error("it has format {found}, and this release reads up to {FORMAT}; upgrade handover")]
    NewerFormat { found: u64 },
    #[error("it is not the expected document: {0}")]
    Invalid(String),
}

/// Decodes UTF-8 or UTF-16 (as PowerShell writes it), without its byte order mark.
pub fn decode(bytes: &[u8], limit: usize) -> Result<Cow<'_, str>, DocumentError> {
    if bytes.len() > limit {
        return Err(DocumentError::TooLarge { limit });
    }
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        _ => {
            let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
            Cow::Borrowed(
                str::from_utf8(bytes).map_err(|error| match error.error_len() {
                    None => DocumentError::Truncated,
                    Some(_) => DocumentError::Binary,
                })?,
            )
        }
    };
    if text.contains('\0') {
        Err(DocumentError::Binary)
    } else if text.trim().is_empty() {
        Err(DocumentError::Empty)
    } else {
        Ok(text)
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, str>, DocumentError> {
    let (pairs, []) = bytes.as_chunks::<2>() else {
        return Err(DocumentError::Truncated);
    };
    char::decode_utf16(pairs.iter().copied().map(unit))
        .collect::<Result<String, _>>()
        .map(Cow::Owned)
        .map_err(|_| DocumentError::Binary)
}

/// Parses any JSON document of at most `limit` bytes.
pub fn parse<T: DeserializeOwned>(bytes: &[u8], limit: usize) -> Result<T, DocumentError> {
    let text = decode(bytes, limit)?;
    check_shape(&text)?;
    serde_json::from_str(&text).map_err(invalid)
}

/// Parses a document that handover stored, refusing one from a newer release.
pub fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, DocumentError> {
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }
    let text = decode(bytes, MAX_BYTES)?;
    check_shape(&text)?;
    let Header { format: found } = serde_json::from_str(&text).map_err(invalid)?;
    if found > FORMAT.into() {
        return Err(DocumentError::NewerFormat { found });
    }
    serde_json::from_str(&text).map_err(invalid)
}

/// The indented text of a document, with a final newline.
pub fn write<T: Serialize>(document: &T) -> String {
    // Serialising fails only on maps with non-text keys, which no document has.
    serde_json::to_string_pretty(document).unwrap_or_default() + "\n"
}

/// Counts values without building them. An object counts as several, for its larger allocation,
/// and so does a deep value, for its indentation when it is written again.
fn check_shape(text: &str) -> Result<(), DocumentError> {
    let (mut total, mut depth, mut quoted, mut escaped) = (0, 0_usize, false, false);
    for byte in text.bytes() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if quoted => escaped = true,
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b']' | b'}' => depth = depth.saturating_sub(1),
            b',' | b'[' | b'{' => {
                depth += usize::from(byte != b',');
                total += depth / 16 + if byte == b'{' { 6 } else { 1 };
                if depth > MAX_DEPTH {
                    return Err(DocumentError::TooDeep);
                } else if total > MAX_VALUES {
                    return Err(DocumentError::TooComplex);
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn invalid(error: serde_json::Error) -> DocumentError {
    if error.is_eof() {
        DocumentError::Truncated
    } else {
        DocumentError::Invalid(error.to_string().chars().take(400).collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn reads_every_encoding_alike() {
        let text = "\u{feff}{\r\n\"format\": 1, \"a\": \"é\"}\r\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), &little, &big] {
            assert_eq!(read::<Value>(bytes), Ok(json!({"format": 1, "a": "é"})));
        }
    }

    #[test]
    fn names_what_is_wrong() {
        let refusal = |bytes: &[u8]| read::<Value>(bytes).unwrap_err();
        assert_eq!(refusal(b" \n"), DocumentError::Empty);
        assert_eq!(refusal(b"PK\x03\x04\0\0"), DocumentError::Binary);
        assert_eq!(
            refusal(br#"{"format": 1, "a": ["#),
            DocumentError::Truncated
        );
        assert_eq!(
            refusal(br#"{"format": 2}"#),
            DocumentError::NewerFormat { found: 2 }
        );
        assert_eq!(
            parse::<Value>(b"[1]", 2),
            Err(DocumentError::TooLarge { limit: 2 })
        );
        let deep = format!(
            r#"{{"format": 1, "a": {}{}}}"#,
            "[".repeat(9999),
            "]".repeat(9999)
        );
        assert_eq!(refusal(deep.as_bytes()), DocumentError::TooDeep);
    }

    #[test]
    fn refuses_a_flood_of_values_before_building_them() {
        let flood = format!("[{}{{}}]", "{},".repeat(MAX_VALUES / 7 + 1));
        assert_eq!(
            parse::<Value>(flood.as_bytes(), MAX_BYTES),
            Err(DocumentError::TooComplex)
        );
    }
}
