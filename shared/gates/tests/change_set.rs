//! The change set gate, on documents in the shape that the AWS CLI prints.

use std::collections::BTreeMap;

use handover_gates::{
    Reason::{self, *},
    change_set::{self, ChangeSet, Values},
};
use handover_model::{Loss, Manifest, ResourceEntry, StackEntry, StackFate};
use serde_json::{Value, json};

const CHILD_URL: &str = "https://bucket.s3.amazonaws.com/handover/retain/1.yml";

fn manifest() -> Manifest {
    let stack = |name: &str| StackEntry {
        name: name.into(),
        id: format!("arn:{name}"),
        fate: StackFate::HandOff,
        ..Default::default()
    };
    let child = StackEntry {
        parent: Some("api".into()),
        logical_id: Some("AddonsStack".into()),
        patch_url: Some(CHILD_URL.into()),
        ..stack("addons")
    };
    let task = ResourceEntry {
        stack: "api".into(),
        logical_id: "Task".into(),
        on_delete: Some(Loss::default()),
        ..Default::default()
    };
    Manifest {
        stacks: vec![stack("api"), child, stack("web")],
        resources: vec![task],
        ..Default::default()
    }
}

fn detail(attribute: &str, name: Option<&str>, after: &str) -> Value {
    let target = json!({
        "Attribute": attribute, "Name": name, "AfterValue": after, "RequiresRecreation": "Never",
    });
    json!({"Target": target, "Evaluation": "Static", "ChangeSource": "DirectModification"})
}

fn retained(logical_id: &str, type_name: &str) -> Value {
    let scope = ["DeletionPolicy", "UpdateReplacePolicy"];
    json!({"Type": "Resource", "ResourceChange": {
        "Action": "Modify", "LogicalResourceId": logical_id, "ResourceType": type_name,
        "Replacement": "False", "Scope": scope,
        "Details": scope.map(|policy| detail(policy, None, "Retain")),
    }})
}

/// The root's change set, with a task and a nested stack, and then the nested one.
fn patch() -> Vec<Value> {
    let set = |stack: &str, execution: &str, changes: Value| {
        json!({
            "ChangeSetId": format!("set-{stack}"), "StackId": format!("arn:{stack}"),
            "Status": "CREATE_COMPLETE", "ExecutionStatus": execution, "Changes": changes,
            "Parameters": null,
        })
    };
    let task = retained("Task", "AWS::ECS::TaskDefinition");
    let nested = retained("AddonsStack", "AWS::CloudFormation::Stack");
    let table = retained("Table", "AWS::DynamoDB::Table");
    let mut sets = vec![
        set("api", "AVAILABLE", json!([task, nested])),
        set("addons", "UNAVAILABLE", json!([table])),
    ];
    change(&mut sets[0], 1)["ChangeSetId"] = json!("set-addons");
    add(
        &mut sets[0],
        1,
        detail("Properties", Some("TemplateURL"), CHILD_URL),
    );
    sets
}

fn change(set: &mut Value, index: usize) -> &mut Value {
    &mut set["Changes"][index]["ResourceChange"]
}

fn add(set: &mut Value, index: usize, detail: Value) {
    if let Some(details) = change(set, index)["Details"].as_array_mut() {
        details.push(detail);
    }
}

fn reasons_for(stack: &str, sets: &[Value]) -> Vec<Reason> {
    let pages: Vec<_> = sets
        .iter()
        .flat_map(|set| ChangeSet::read(set.to_string().as_bytes()))
        .collect();
    assert_eq!(pages.len(), sets.len());
    let pair = |key: &str, value: &str| (key.to_owned(), value.to_owned());
    let values = Values {
        resolved: [pair("Image", "v1")].into(),
        outputs: [pair("Name", "orders"), pair("Greeting", "gr??")].into(),
    };
    let values = BTreeMap::from([("api".into(), values.clone()), ("addons".into(), values)]);
    let outcome = change_set::check_saved(&pages, &manifest(), stack, &values);
    assert_eq!(outcome.passed, outcome.refusals.is_empty());
    outcome.refusals.iter().map(|r| r.reason).collect()
}

fn after(edit: impl FnOnce(&mut Vec<Value>)) -> Vec<Reason> {
    let mut sets = patch();
    edit(&mut sets);
    reasons_for("api", &sets)
}

#[test]
fn a_retain_patch_passes_in_any_order() {
    assert_eq!(after(|_| {}), []);
    assert_eq!(after(|sets| sets.reverse()), []);
}

#[test]
fn anything_but_a_policy_set_to_retain_is_refused_at_either_level() {
    let edits = [
        ("/Action", json!("Add")),
        ("/Action", json!("Remove")),
        ("/Action", json!("Dynamic")),
        ("/Replacement", json!("True")),
        ("/Replacement", json!("Conditional")),
        ("/Scope/0", json!("Tags")),
        ("/Details", json!([])),
        ("/Details/0/Target/AfterValue", json!("Delete")),
        ("/Details/0/Target/Attribute", json!("Metadata")),
    ];
    for (level, (pointer, value)) in (0..2).flat_map(|l| edits.iter().map(move |edit| (l, edit))) {
        let edit = |sets: &mut Vec<Value>| {
            *change(&mut sets[level], 0).pointer_mut(pointer).unwrap() = value.clone();
        };
        assert_eq!(after(edit), [NotPolicyOnly], "{pointer}");
    }
}

#[test]
fn a_property_that_lost_its_non_ascii_text_is_refused() {
    let lost = detail("Properties", Some("Description"), "gr??");
    assert_eq!(after(|sets| add(&mut sets[1], 0, lost)), [NotPolicyOnly]);
}

#[test]
fn a_template_url_may_point_only_at_the_recorded_child() {
    let url = |to| detail("Properties", Some("TemplateURL"), to);
    assert_eq!(
        after(|s| add(&mut s[0], 1, url("https://other"))),
        [NotPolicyOnly]
    );
    assert_eq!(
        after(|s| add(&mut s[0], 0, url(CHILD_URL))),
        [NotPolicyOnly]
    );
}

#[test]
fn an_empty_or_failed_set_is_never_success() {
    let fail = |reason: &str| {
        after(|sets| {
            sets.truncate(1);
            sets[0]["Changes"] = json!([]);
            sets[0]["Status"] = json!("FAILED");
            sets[0]["StatusReason"] = json!(reason);
        })
    };
    assert_eq!(
        fail("The submitted information didn't contain changes."),
        [ChangeSetEmpty]
    );
    assert_eq!(fail("Access denied"), [ChangeSetFailed]);
    assert_eq!(
        after(|sets| sets[1]["Changes"] = json!([])),
        [ChangeSetEmpty]
    );
    assert_eq!(
        after(|s| s[0]["ExecutionStatus"] = json!("OBSOLETE")),
        [ChangeSetFailed]
    );
    assert_eq!(
        after(|s| s[1]["Status"] = json!("CREATE_PENDING")),
        [ChangeSetFailed]
    );
}

#[test]
fn every_page_and_every_nested_set_is_needed() {
    let split = |sets: &mut Vec<Value>| {
        let mut first = sets[0].clone();
        first["Changes"] = json!([sets[0]["Changes"].as_array_mut().unwrap().remove(0)]);
        first["NextToken"] = json!("more");
        first
    };
    assert_eq!(
        after(|sets| {
            let first = split(sets);
            sets.push(first)
        }),
        []
    );
    assert_eq!(after(|sets| drop(split(sets))), [ChangeSetIncomplete]);
    assert_eq!(
        after(|sets| *sets = vec![split(sets)]),
        [ChangeSetIncomplete]
    );
    assert_eq!(after(|sets| sets.truncate(1)), [ChangeSetIncomplete]);
    let unnested = |sets: &mut Vec<Value>| {
        sets.truncate(1);
        change(&mut sets[0], 1)["ChangeSetId"] = Value::Null;
    };
    assert_eq!(after(unnested), [ChangeSetIncomplete]);
    let no_values = |sets: &mut Vec<Value>| {
        change(&mut sets[0], 0)["Details"][0]["Target"]["AfterValue"] = Value::Null;
    };
    assert_eq!(after(no_values), [ChangeSetIncomplete]);
}

#[test]
fn the_sets_must_be_those_of_the_named_stack() {
    for stack in ["web", "addons", "unknown"] {
        assert_eq!(reasons_for(stack, &patch()), [WrongStack]);
    }
    assert_eq!(
        after(|sets| sets[1]["StackId"] = json!("arn:web")),
        [WrongStack]
    );
}

#[test]
fn an_ssm_parameter_must_resolve_as_it_did() {
    let resolves_to = |value: &str| {
        let parameters = json!([{"ParameterKey": "Image", "ResolvedValue": value}]);
        after(|sets| sets[1]["Parameters"] = parameters)
    };
    assert_eq!(
        (resolves_to("v1"), resolves_to("v2")),
        (vec![], vec![ParameterMoved])
    );
}

#[test]
fn a_dynamic_entry_passes_only_as_the_echo_of_a_proven_child() {
    let echo = |sets: &mut Vec<Value>, cause: &str, evaluation: &str| {
        let target = json!({"Attribute": "Properties", "Name": "Containers", "RequiresRecreation": "Always"});
        let detail = json!({
            "Target": target, "Evaluation": evaluation,
            "ChangeSource": "ResourceAttribute", "CausingEntity": cause,
        });
        add(&mut sets[0], 0, detail);
        change(&mut sets[0], 0)["Replacement"] = json!("Conditional");
    };
    let name = "AddonsStack.Outputs.Name";
    assert_eq!(after(|sets| echo(sets, name, "Dynamic")), []);
    assert_eq!(after(|sets| echo(sets, name, "Static")), [NotPolicyOnly]);
    assert_eq!(
        after(|sets| echo(sets, "Controller.Arn", "Dynamic")),
        [NotPolicyOnly]
    );
    let lost_text = "AddonsStack.Outputs.Greeting";
    assert_eq!(
        after(|sets| echo(sets, lost_text, "Dynamic")),
        [NotPolicyOnly]
    );
    let changed_child = |sets: &mut Vec<Value>| {
        echo(sets, name, "Dynamic");
        change(&mut sets[1], 0)["Replacement"] = json!("True");
    };
    assert_eq!(after(changed_child), [NotPolicyOnly; 2]);

    // A service that runs the task follows it, but only if the task is such an echo.
    let with_service = |sets: &mut Vec<Value>, cause: &str| {
        echo(sets, cause, "Dynamic");
        let mut service = sets[0]["Changes"][0].clone();
        service["ResourceChange"]["LogicalResourceId"] = json!("Service");
        service["ResourceChange"]["Details"][2]["ChangeSource"] = json!("ResourceReference");
        service["ResourceChange"]["Details"][2]["CausingEntity"] = json!("Task");
        sets[0]["Changes"].as_array_mut().unwrap().push(service);
    };
    assert_eq!(after(|sets| with_service(sets, name)), []);
    for cause in [lost_text, "Service.Name"] {
        assert_eq!(after(|sets| with_service(sets, cause)), [NotPolicyOnly; 2]);
    }
}

#[test]
fn a_wrong_document_says_what_to_run() {
    let message = ChangeSet::read(br#"{"Stacks": []}"#)
        .unwrap_err()
        .to_string();
    assert!(message.contains("aws cloudformation describe-change-set"));
}
