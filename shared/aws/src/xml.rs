//! AWS's XML answers as JSON, so that a setting which no declaration knows is still seen.

use serde_json::{Map, Value};

const MAX_DEPTH: usize = 32;

/// The root element's content. An element with children is an object, or an array if `lists`
/// names it. Any other is its text. Attributes are dropped.
pub fn to_json(mut rest: &str, lists: &[&str]) -> Option<Value> {
    let mut open: Vec<(&str, Vec<(&str, Value)>)> = Vec::new();
    let mut text = String::new();
    loop {
        let (before, after) = rest.split_once('<')?;
        text.push_str(&unescape(before)?);
        if let Some(section) = after.strip_prefix("![CDATA[") {
            let (data, after) = section.split_once("]]>")?;
            text.push_str(data);
            rest = after;
            continue;
        }
        let (tag, after) = after.split_once('>')?;
        rest = after;
        if tag.starts_with(['?', '!']) {
            continue;
        }
        if !tag.starts_with('/') {
            let name = tag.split(|c: char| c == '/' || c.is_whitespace()).next()?;
            open.push((name, Vec::new()));
            text.clear();
            if open.len() > MAX_DEPTH {
                return None;
            }
            if !tag.ends_with('/') {
                continue;
            }
        }
        let (name, children) = open.pop()?;
        let text = std::mem::take(&mut text);
        let value = if lists.contains(&name) {
            children.into_iter().map(|(_, item)| item).collect()
        } else if children.is_empty() {
            text.into()
        } else {
            object(children)
        };
        match open.last_mut() {
            Some((_, siblings)) => siblings.push((name, value)),
            None => return Some(value),
        }
    }
}

/// A child that repeats becomes an array, as S3's lists have no element of their own.
fn object(children: Vec<(&str, Value)>) -> Value {
    let mut fields = Map::new();
    for (name, child) in children {
        match fields.get_mut(name) {
            Some(Value::Array(siblings)) => siblings.push(child),
            Some(first) => *first = vec![first.take(), child].into(),
            None => drop(fields.insert(name.into(), child)),
        }
    }
    fields.into()
}

fn unescape(text: &str) -> Option<String> {
    let mut pieces = text.split('&');
    let mut out = pieces.next()?.to_owned();
    for piece in pieces {
        let (entity, after) = piece.split_once(';')?;
        out.push(match entity {
            "amp" => '&',
            "apos" => '\'',
            "gt" => '>',
            "lt" => '<',
            "quot" => '"',
            _ => char::from_u32(match entity.strip_prefix("#x") {
                Some(digits) => u32::from_str_radix(digits, 16).ok()?,
                None => entity.strip_prefix('#')?.parse().ok()?,
            })?,
        });
        out.push_str(after);
    }
    Some(out)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::to_json;

    #[test]
    fn text_is_kept_exactly_and_lists_are_arrays() {
        let text = "<?xml version=\"1.0\"?>\n<A xmlns=\"http://a/b/\">\n <B> &lt;é&#10;&#x41;\n</B>\
            <C/><D><![CDATA[<&]]></D><Items><N>1</N></Items><E><Items /></E></A>";
        let expected =
            json!({"B": " <é\nA\n", "C": "", "D": "<&", "Items": ["1"], "E": {"Items": []}});
        assert_eq!(to_json(text, &["Items"]), Some(expected));
    }

    #[test]
    fn a_repeated_element_keeps_every_value() {
        let text = "<A><R>1</R><S/><R>2</R><R><P>3</P></R></A>";
        let expected = json!({"R": ["1", "2", {"P": "3"}], "S": ""});
        assert_eq!(to_json(text, &[]), Some(expected));
    }

    #[test]
    fn a_broken_document_gives_nothing() {
        for text in ["", "<A><B>", "</A>", "<A>&nope;</A>", &"<A>".repeat(99)] {
            assert_eq!(to_json(text, &[]), None, "{text}");
        }
    }
}
