//! Small inventories for this crate's tests.

use handover_model::{
    Inventory, Live, LiveState, ResourceRecord, RunInput, Scope, StackRecord, document::FORMAT,
};
use serde_json::json;

#[derive(Clone, Copy)]
pub enum Job {
    Clean,
    Drifted,
    Retained,
}

pub fn scope() -> Scope {
    Scope {
        app: "shop".into(),
        env: Some("prod".into()),
    }
}

/// Without stacks, as discovery gives it.
pub fn inventory() -> Inventory {
    Inventory {
        format: FORMAT,
        input: RunInput {
            app: scope().app,
            env: scope().env,
            ..RunInput::default()
        },
        partition: "aws".into(),
        account: "111122223333".into(),
        region: "eu-west-1".into(),
        ..Inventory::default()
    }
}

/// A workload that holds one log group.
pub fn stack(workload: &str, job: Job) -> StackRecord {
    let name = format!("shop-prod-{workload}");
    let group = format!("/copilot/{name}");
    let mut resource = json!({
        "Type": "AWS::Logs::LogGroup",
        "Properties": {"LogGroupName": group, "RetentionInDays": 30},
    });
    let mut live = resource["Properties"].clone();
    match job {
        Job::Clean => {}
        Job::Drifted => live["RetentionInDays"] = json!(1827),
        Job::Retained => {
            resource["DeletionPolicy"] = json!("Retain");
            resource["UpdateReplacePolicy"] = json!("Retain");
        }
    }
    StackRecord {
        id: format!("arn:aws:cloudformation:eu-west-1:111122223333:stack/{name}/1"),
        name,
        region: "eu-west-1".into(),
        status: "CREATE_COMPLETE".into(),
        tags: [("copilot-service".into(), workload.into())].into(),
        template: json!({"Resources": {"LogGroup": resource}}).to_string(),
        resources: vec![ResourceRecord {
            logical_id: "LogGroup".into(),
            type_name: "AWS::Logs::LogGroup".into(),
            physical_id: group,
            status: "CREATE_COMPLETE".into(),
            live: Live::Found(LiveState {
                properties: live,
                ..LiveState::default()
            }),
            since_gone: None,
        }],
        ..StackRecord::default()
    }
}
