//! Terraform itself judges the writer: values come back unchanged, and `fmt` has nothing to do.
#![cfg(test)]

use std::{fs, path::Path, process::Command};

use handover_hcl::{Block, Body, Expr, Part};
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use serde_json::{Value, json};

const PIECES: &[&str] = &[
    "$", "%", "{", "}", "${", "%{", "$${", "\\", "\"", "\n", "\n", "\n  ", " ", "a", "EOT", "~",
    "#", "for", "\\n",
];
const RARE_PIECES: &[&str] = &["\r", "\t", "é", "語", "🚀", "\u{8}", "\u{202e}"];

fn text() -> impl Strategy<Value = String> + Clone {
    let piece =
        prop_oneof![20 => prop::sample::select(PIECES), 1 => prop::sample::select(RARE_PIECES)];
    prop::collection::vec(piece, 0..9).prop_map(|pieces| pieces.concat())
}

fn document() -> impl Strategy<Value = Value> {
    let leaf =
        prop_oneof![4 => text().prop_map(Value::from), 1 => any::<i32>().prop_map(Value::from)];
    leaf.prop_recursive(3, 12, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

fn terraform(folder: &Path, arguments: &[&str]) -> String {
    let output = Command::new("terraform")
        .args(arguments)
        .current_dir(folder)
        .env("CHECKPOINT_DISABLE", "1")
        .output()
        .expect("terraform must be on PATH");
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(
        output.status.success(),
        "{stdout}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    stdout
}

#[test]
fn values_come_back_exactly_and_are_formatted() {
    let mut runner = TestRunner::deterministic();
    let cases = (text(), document(), text(), text());
    let (mut locals, mut expected) = (Body::new().with("x", "X"), Vec::new());
    for _ in 0..500 {
        let (plain, document, before, after) = cases.new_tree(&mut runner).unwrap().current();
        let joined = json!(format!("{before}X{after}"));
        let parts = vec![
            Part::Text(before),
            Part::Code("local.x".into()),
            Part::Text(after),
        ];
        let plain = json!(plain);
        for (expr, value) in [
            (Expr::from(&plain), plain),
            (Expr::from(&document), document),
            (Expr::Template(parts), joined),
        ] {
            locals.set(&format!("v{}", expected.len()), expr);
            expected.push(value);
        }
    }
    let all: Expr = (0..expected.len())
        .map(|n| Expr::Code(format!("local.v{n}")))
        .collect();
    let output = Block::new(
        "output",
        &["all"],
        Body::new().with("value", Expr::jsonencode(all)),
    );
    let source = format!("{}\n{output}", Block::new("locals", &[], locals));
    assert!(
        source.matches("<<-EOT").count() > 50,
        "heredocs must be exercised"
    );

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("main.tf"), source).unwrap();
    terraform(folder.path(), &["fmt", "-check", "-diff"]);
    terraform(folder.path(), &["apply", "-auto-approve"]);
    let actual: Vec<Value> =
        serde_json::from_str(&terraform(folder.path(), &["output", "-raw", "all"])).unwrap();
    assert_eq!(actual.len(), expected.len());
    for (index, (actual, expected)) in actual.iter().zip(&expected).enumerate() {
        assert_eq!(actual, expected, "local.v{index}");
    }
}
