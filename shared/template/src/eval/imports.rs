//! Finds imports by a walk of its own, so that an unresolved value nearby cannot hide one.

use std::collections::BTreeSet;

use serde_json::Value;

use super::run::Run;
use super::{Evaluator, Unresolved};
use crate::references::{as_call, children};

#[derive(Default)]
pub(super) struct Imports {
    pub names: BTreeSet<String>,
    pub unresolved: Vec<Unresolved>,
}

pub(super) fn find(evaluator: &Evaluator) -> Imports {
    let mut imports = Imports::default();
    for section in ["Resources", "Outputs"] {
        for (name, body) in evaluator.template.entries(section) {
            if evaluator.is_enabled(body) != Ok(false) {
                let mut reasons = Vec::new();
                walk(evaluator, body, &mut imports.names, &mut reasons);
                if !reasons.is_empty() {
                    imports.unresolved.push(Unresolved {
                        path: format!("{section}.{name}"),
                        reason: reasons.join("; "),
                    });
                }
            }
        }
    }
    imports
}

fn walk(
    evaluator: &Evaluator,
    value: &Value,
    names: &mut BTreeSet<String>,
    reasons: &mut Vec<String>,
) {
    match as_call(value) {
        Some(("Fn::If", arguments)) => {
            if let Ok(holds) = evaluator.holds(&arguments[0]) {
                let taken = &arguments[if holds { 1 } else { 2 }];
                return walk(evaluator, taken, names, reasons);
            }
        }
        Some((function @ "Fn::ImportValue", name)) => {
            let mut run = Run::new(evaluator);
            match run.key(function, name) {
                Ok(name) => drop(names.insert(name)),
                Err(_) => reasons.push(run.take_reason(0)),
            }
        }
        _ => {}
    }
    children(value).for_each(|child| walk(evaluator, child, names, reasons));
}
