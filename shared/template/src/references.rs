//! The syntax of function calls, and the names they use, without evaluating anything.

use std::collections::BTreeSet;

use serde_json::Value;

/// The name and argument of an intrinsic function.
pub(crate) fn as_call(value: &Value) -> Option<(&str, &Value)> {
    let entries = value.as_object().filter(|entries| entries.len() == 1)?;
    let (name, argument) = entries.iter().next()?;
    (name == "Ref" || name.starts_with("Fn::")).then_some((name, argument))
}

/// A piece of an `Fn::Sub` text.
pub(crate) enum Piece<'a> {
    Text(&'a str),
    Variable(&'a str),
}

pub(crate) fn sub_pieces(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some((before, opened)) = rest.split_once("${") {
        if let Some(literal) = opened.strip_prefix('!') {
            pieces.extend([Piece::Text(before), Piece::Text("${")]);
            rest = literal;
        } else if let Some((name, after)) = opened.split_once('}') {
            pieces.extend([Piece::Text(before), Piece::Variable(name.trim())]);
            rest = after;
        } else {
            break;
        }
    }
    pieces.push(Piece::Text(rest));
    pieces
}

pub(crate) fn names(value: &Value) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    collect(value, &mut found);
    found
}

/// `Properties` may itself be an `Fn::If` between two sets of properties.
pub(crate) fn property_names(properties: &Value, name: &str) -> BTreeSet<String> {
    match as_call(properties) {
        Some(("Fn::If", branches)) => {
            &property_names(&branches[1], name) | &property_names(&branches[2], name)
        }
        Some(_) => names(properties),
        None => names(&properties[name]),
    }
}

fn collect(value: &Value, found: &mut BTreeSet<String>) {
    if let Some((function, argument)) = as_call(value) {
        let first = argument.as_str().or_else(|| argument[0].as_str());
        match (function, first) {
            ("Ref" | "Fn::GetAtt", Some(name)) => {
                found.insert(before_attribute(name));
            }
            ("Fn::Sub", Some(text)) => {
                found.extend(sub_pieces(text).iter().filter_map(|piece| match piece {
                    Piece::Variable(name) if argument[1].get(name).is_none() => {
                        Some(before_attribute(name))
                    }
                    _ => None,
                }));
            }
            _ => {}
        }
    }
    children(value).for_each(|child| collect(child, found));
}

fn before_attribute(name: &str) -> String {
    name.split_once('.').map_or(name, |(id, _)| id).to_owned()
}

/// The items of a list, or the values of a mapping.
pub(crate) fn children(value: &Value) -> impl Iterator<Item = &Value> {
    let items = value.as_array().into_iter().flatten();
    items.chain(value.as_object().into_iter().flat_map(|map| map.values()))
}
