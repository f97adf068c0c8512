//! Dynamic references that name no version. Any update of the stack fetches them anew, and a
//! change set need not show it.

use std::collections::{BTreeMap, BTreeSet};

use handover_template::Template;
use serde_json::Value;

/// The name of an SSM parameter, with `*` for each part that only CloudFormation can work out.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern(String);

impl Pattern {
    /// What every name that matches starts with.
    pub fn prefix(&self) -> &str {
        self.0.split('*').next().unwrap_or_default()
    }

    pub fn matches(&self, name: &str) -> bool {
        let mut parts = self.0.split('*');
        let rest = name.strip_prefix(parts.next().unwrap_or_default());
        let Some(last) = parts.next_back() else {
            return rest == Some("");
        };
        let rest =
            rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
        rest.is_some_and(|rest| rest.ends_with(last))
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// `parameters` are the stack's, in which a `NoEcho` value is asterisks already.
pub fn unversioned(
    template: &Template,
    parameters: &BTreeMap<String, String>,
) -> BTreeSet<Pattern> {
    let mut found = BTreeSet::new();
    let mut pending = vec![template.document()];
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => found.extend(patterns(text, parameters)),
            Value::Array(items) => pending.extend(items),
            Value::Object(entries) => pending.extend(entries.values()),
            _ => {}
        }
    }
    let given = parameters.values();
    found.extend(given.flat_map(|value| patterns(value, parameters)));
    found
}

fn patterns(text: &str, parameters: &BTreeMap<String, String>) -> Vec<Pattern> {
    if !text.contains("{{resolve:ssm") {
        return Vec::new();
    }
    let text = substitute(text, parameters);
    let references = text.split("{{resolve:ssm").skip(1);
    let pattern = |reference: &str| {
        let name = reference.split_once(':').map_or("", |(_, name)| name);
        match name.split_once("}}") {
            Some((name, _)) => (!name.contains(':')).then(|| Pattern(name.trim().into())),
            // The rest is another item of an `Fn::Join`.
            None => (!name.contains(':')).then(|| Pattern(format!("{name}*"))),
        }
    };
    references.filter_map(pattern).collect()
}

fn substitute(text: &str, parameters: &BTreeMap<String, String>) -> String {
    let mut pieces = text.split("${");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once('}').unwrap_or((piece, ""));
        result += parameters.get(name.trim()).map_or("*", String::as_str);
        result += rest;
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_references_that_name_no_version() {
        let template = "\
# {{resolve:ssm:/comment}}
Resources:
  A:
    Type: T
    Properties:
      Plain: 'a {{resolve:ssm:/plain}} b {{resolve:ssm-secure:/secure}}'
      Pinned: '{{resolve:ssm:/pinned:3}}'
      Secret: '{{resolve:secretsmanager:name}}'
      Sub: !Sub '{{resolve:ssm:/${App}/${AWS::Region}/${ Env }}}'
      Join: !Join ['', ['{{resolve:ssm:/joined/', !Ref App, '}}']]
";
        let parameters = [
            ("App", "shop"),
            ("Env", "prod"),
            ("P", "{{resolve:ssm:/given}}"),
        ];
        let parameters = parameters.map(|(key, value)| (key.into(), value.into()));
        let found = unversioned(&Template::parse(template).unwrap(), &parameters.into());
        let found: Vec<_> = found.iter().map(ToString::to_string).collect();
        let expected = ["/given", "/joined/*", "/plain", "/secure", "/shop/*/prod"];
        assert_eq!(found, expected);
    }

    #[test]
    fn a_star_stands_for_any_text() {
        let matches = |pattern: &str, name| Pattern(pattern.into()).matches(name);
        assert!(matches("/a", "/a") && !matches("/a", "/ab"));
        assert!(matches("/a/*/c", "/a/b/c") && !matches("/a/*/c", "/a/b/d"));
        assert!(matches("/a/****", "/a/b") && matches("*b*", "/a/b/c"));
        assert!(!matches("/a*a", "/a"));
    }
}
