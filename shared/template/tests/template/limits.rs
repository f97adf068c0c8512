use handover_template::{
    MAX_DEPLOYABLE_BYTES, MAX_DEPTH, MAX_TEMPLATE_BYTES, ParseError, PatchError, Template,
    retain_patch,
};
use serde_json::{Value, json};

use crate::support::{STACK, strings, with_evaluator};

#[test]
fn a_large_text_is_refused_unread() {
    let bytes = MAX_TEMPLATE_BYTES + 1;
    let error = Template::parse(&"[".repeat(bytes)).unwrap_err();
    assert_eq!(error, ParseError::TooLarge { bytes });
}

#[test]
fn a_patch_must_stay_deployable() {
    let mut text = "Resources: {A: {Type: T}}\n#".to_owned();
    text += &"x".repeat(MAX_DEPLOYABLE_BYTES - text.len());
    let result = retain_patch(&text, &strings(&[]));
    assert!(matches!(result, Err(PatchError::TooLarge { .. })));
}

#[test]
fn nesting_stops_at_the_limit() {
    let nested = |depth: usize| {
        let (open, close) = ("[".repeat(depth - 1), "]".repeat(depth - 1));
        Template::parse(&format!("{{\"Resources\": {{}}, \"A\": {open}{close}}}"))
    };
    assert!(nested(MAX_DEPTH).is_ok());
    assert_eq!(
        nested(MAX_DEPTH + 1).unwrap_err(),
        ParseError::TooDeep { line: 1 }
    );
    for opening in ["[", "{\"a\":", "- ", "!If [", "[a: "] {
        let message = Template::parse(&opening.repeat(100_000))
            .unwrap_err()
            .to_string();
        assert!(message.contains("levels deep"), "{opening}: {message}");
    }
}

#[test]
fn an_alias_is_never_expanded() {
    let error = Template::parse("a: &a [x, x]\nb: &b [*a, *a]\nc: [*b, *b]").unwrap_err();
    assert_eq!(error, ParseError::Alias { line: 2 });
}

#[test]
fn a_value_cannot_grow_without_bound() {
    let growths: [fn(Value) -> Value; 3] = [
        |inner| json!({"Fn::Sub": ["${X}".repeat(100), {"X": inner}]}),
        |inner| json!({"Fn::Join": [inner, vec!["a"; 100]]}),
        |inner| json!({"Fn::Join": ["a".repeat(1000), {"Fn::Split": ["a", inner]}]}),
    ];
    for grow in growths {
        let expression = (0..30).fold(json!("a"), |inner, _| grow(inner));
        let evaluated = with_evaluator(STACK, |_, evaluator| evaluator.value(&expression));
        assert_eq!(evaluated.value, Value::Null);
        assert!(evaluated.unresolved[0].reason.contains("grows"));
    }
}

fn chain(length: usize, link: &str) -> Result<bool, String> {
    let mut text = "Resources: {}\nConditions:\n  C0: !Equals [a, a]\n".to_owned();
    for n in 1..=length {
        text += &format!("  C{n}: {}\n", link.replace('X', &format!("C{}", n - 1)));
    }
    with_evaluator(&text, |_, evaluator| {
        let truth = evaluator.condition(&format!("C{length}"));
        truth.map_err(|unresolved| unresolved.reason)
    })
}

#[test]
fn a_condition_is_worked_out_once() {
    assert_eq!(chain(80, "!And [!Condition X, !Condition X]"), Ok(true));
}

#[test]
fn a_long_chain_of_conditions_is_unresolved() {
    for link in [
        "!And [!Condition X, !Condition X]",
        "!Equals [!Sub ['${A}', {A: !If [X, a, b]}], a]",
    ] {
        assert!(chain(1000, link).unwrap_err().contains("too deeply"));
    }
}

#[test]
fn a_reason_stays_short() {
    let call = json!({format!("Fn::{}", "é".repeat(10_000)): 1});
    let evaluated = with_evaluator(STACK, |_, evaluator| evaluator.value(&call));
    assert!(evaluated.unresolved[0].reason.len() < 1000);
}
