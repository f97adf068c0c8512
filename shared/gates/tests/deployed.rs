//! The gates on deployed stacks and on the StackSet.

use std::collections::BTreeMap;

use handover_gates::{
    Reason, Refusal,
    deployed::{Deployed, check_stack_set_patch},
};
use handover_model::{Manifest, ResourceEntry, StackEntry, sha256};
use handover_template::retain_patch;

const TEMPLATE: &str = "\
Metadata:
  Version: 3
Resources:
  Controller:
    Type: Custom::EnvControllerFunction
    Properties:
      Workload: api
";

fn patched(template: &str) -> String {
    retain_patch(template, &BTreeMap::new()).unwrap_or_default()
}

fn stack(template: &str) -> Deployed {
    Deployed {
        name: "api".into(),
        status: "UPDATE_COMPLETE".into(),
        template: template.into(),
        resources: [("Controller".into(), "handle-1".into())].into(),
        ..Default::default()
    }
}

fn entry() -> StackEntry {
    StackEntry {
        name: "api".into(),
        template_sha256: sha256(TEMPLATE),
        ..Default::default()
    }
}

fn reason(refusal: Option<Refusal>) -> Option<Reason> {
    refusal.map(|refusal| refusal.reason)
}

#[test]
fn every_held_resource_needs_both_policies() {
    assert_eq!(stack(&patched(TEMPLATE)).check_retained(), None);
    let mut made_by_a_macro = stack(&patched(TEMPLATE));
    made_by_a_macro.resources.insert("Extra".into(), "x".into());
    for stack in [
        stack(TEMPLATE),
        stack(&format!("{TEMPLATE}    DeletionPolicy: Retain\n")),
        stack(&patched(TEMPLATE).replace("DeletionPolicy: Retain", "DeletionPolicy: Snapshot")),
        stack("{"),
        made_by_a_macro,
    ] {
        assert_eq!(reason(stack.check_retained()), Some(Reason::NotRetained));
    }
}

#[test]
fn a_template_counts_only_in_a_settled_stack() {
    for status in [
        "UPDATE_IN_PROGRESS",
        "UPDATE_FAILED",
        "UPDATE_ROLLBACK_FAILED",
        "NEW",
    ] {
        let stack = Deployed {
            status: status.into(),
            ..stack(TEMPLATE)
        };
        assert_eq!(reason(stack.check_settled()), Some(Reason::StackNotSettled));
    }
}

#[test]
fn an_update_of_parameters_alone_is_a_change() {
    let mut stack = stack(TEMPLATE);
    assert_eq!(stack.check_untouched(&entry()), None);
    stack.changed_at = "2026-01-01T00:00:00Z".parse().unwrap();
    assert_eq!(
        reason(stack.check_untouched(&entry())),
        Some(Reason::StackChanged)
    );
}

#[test]
fn only_our_own_patch_may_differ_from_the_bundle() {
    let manifest = Manifest {
        resources: vec![ResourceEntry {
            stack: "api".into(),
            logical_id: "Controller".into(),
            physical_id: "handle-1".into(),
            ..Default::default()
        }],
        ..Default::default()
    };
    let patch = patched(TEMPLATE);
    let check = |stack: Deployed| reason(stack.check_described(&entry(), &manifest, Some(&patch)));
    assert_eq!(check(stack(TEMPLATE)), None);
    assert_eq!(check(stack(&patch)), None);
    assert_eq!(check(stack(&format!("{patch}\n"))), None);
    assert_eq!(
        check(stack(&patch.replace("api", "web"))),
        Some(Reason::StackChanged)
    );
    let mut replaced = stack(&patch);
    replaced
        .resources
        .insert("Controller".into(), "handle-2".into());
    assert_eq!(check(replaced), Some(Reason::StackChanged));
}

#[test]
fn a_stack_set_patch_is_proven_offline() {
    let check = |before: &str, patch: &str| reason(check_stack_set_patch("set", before, patch));
    let patch = patched(TEMPLATE);
    assert_eq!(check(TEMPLATE, &patch), None);
    assert_eq!(check(&patch, &patch), None);
    let refused = Some(Reason::NotPolicyOnly);
    assert_eq!(
        check(TEMPLATE, &patch.replace("Version: 3", "Version: 4")),
        refused
    );
    for value in ["gr??", "'{{resolve:ssm:/name}}'"] {
        let template = TEMPLATE.replace("api", value);
        assert_eq!(check(&template, &patched(&template)), refused);
    }
}
