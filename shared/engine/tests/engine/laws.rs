//! The rules of docs/architecture.md, on generated variations of the sample app.

use std::collections::BTreeSet;

use handover_engine::{check, generate, terraform};
use handover_model::{Code, Inventory, Live, Manifest, StackFate, Verdict};
use proptest::{
    prelude::*,
    sample::{Index, select, subsequence},
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use crate::sample;

const WORKLOADS: [&str; 8] = [
    "api", "gateway", "internal", "portal", "report", "site", "web", "worker",
];

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 16,
        ..Config::default()
    }
}

fn addresses(manifest: &Manifest) -> BTreeSet<(&str, &str)> {
    let imports = manifest.imports.iter();
    imports.map(|it| (&*it.address, &*it.id)).collect()
}

/// Each live state that was found, with the name of its stack.
fn reads(inventory: &mut Inventory) -> Vec<(&str, &mut Live)> {
    let all = inventory.stacks.iter_mut().flat_map(|stack| {
        let name = stack.name.as_str();
        stack.resources.iter_mut().map(move |r| (name, &mut r.live))
    });
    all.filter(|(_, live)| live.found().is_some()).collect()
}

/// Replaces the value that `steps` lead to.
fn damage(value: &mut Value, steps: &[Index], junk: &Value) {
    let mut children: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(members) => members.values_mut().collect(),
        _ => Vec::new(),
    };
    match steps.split_first() {
        Some((step, rest)) if !children.is_empty() => {
            damage(children.swap_remove(step.index(children.len())), rest, junk);
        }
        _ => *value = junk.clone(),
    }
}

#[test]
fn the_retain_patch_does_not_change_the_terraform() {
    let mut inventory = sample();
    let (manifest, files) = generate(&inventory).unwrap();
    for stack in &mut inventory.stacks {
        let path = manifest.stack(&stack.name).unwrap().patch.as_ref().unwrap();
        stack.template.clone_from(&files[path]);
    }
    let patched = check(&inventory);
    assert!(patched.stacks.iter().all(|stack| stack.retained));
    assert!(terraform(&inventory, &patched) == terraform(&sample(), &manifest));
}

#[test]
fn a_failed_first_deploy_is_one_blocker() {
    let mut inventory = sample();
    let job = inventory
        .stacks
        .iter_mut()
        .find(|s| s.workload() == Some("report"))
        .unwrap();
    (job.status, job.resources) = ("ROLLBACK_COMPLETE".into(), Vec::new());
    let manifest = check(&inventory);
    let codes: Vec<_> = manifest.blockers().map(|finding| finding.code).collect();
    assert_eq!(codes, [Code::StackNotSettled]);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn keeping_workloads_changes_no_address_and_leaves_nothing_dangling(
        keep in subsequence(&WORKLOADS, 1..4),
    ) {
        let mut inventory = sample();
        let whole = check(&inventory);
        inventory.input.keep = keep.iter().map(|&name| name.into()).collect();
        let part = check(&inventory);
        prop_assert_eq!(part.verdict, Verdict::Partial);
        for kept in part.stacks.iter().filter(|s| s.fate == StackFate::Keep) {
            for needed in kept.depends_on.iter().chain(&kept.parent) {
                prop_assert_eq!(part.stack(needed).unwrap().fate, StackFate::Keep);
            }
        }
        let (whole, taken) = (addresses(&whole), addresses(&part));
        prop_assert!(taken.is_subset(&whole));
        let code: String = terraform(&inventory, &part).into_values().collect();
        for (left, _) in whole.difference(&taken) {
            prop_assert!(!code.contains(&format!("{left}.")), "{} is referred to", left);
        }
    }

    #[test]
    fn a_read_that_failed_keeps_its_stack(
        which: Index,
        outcome in select(vec![
            Live::NotRead,
            Live::Missing,
            Live::Denied("denied".into()),
            Live::Failed("failed".into()),
        ]),
    ) {
        let mut inventory = sample();
        let mut reads = reads(&mut inventory);
        let (stack, live) = reads.swap_remove(which.index(reads.len()));
        let stack = stack.to_owned();
        *live = outcome;
        let manifest = check(&inventory);
        prop_assert_ne!(manifest.verdict, Verdict::Ready);
        prop_assert_eq!(manifest.stack(&stack).unwrap().fate, StackFate::Keep);
    }

    /// Every resource is damaged at once, so that few cases reach many mappings.
    #[test]
    fn damaged_live_state_is_reported_without_a_panic(
        steps in proptest::collection::vec(any::<Index>(), 1..5),
        junk in select(vec![
            json!(null), json!(""), json!("é/:,|${"), json!(-1), json!(1e300), json!([[]]), json!({"a": {}}),
        ]),
    ) {
        let mut inventory = sample();
        for (_, live) in reads(&mut inventory) {
            if let Live::Found(state) = live {
                damage(&mut state.properties, &steps, &junk);
            }
        }
        prop_assert_ne!(generate(&inventory).unwrap().0.verdict, Verdict::Ready);
    }
}
