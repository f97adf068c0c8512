//! Reads of the app's StackSet.

use aws_sdk_cloudformation::{
    Client,
    types::{StackInstanceSummary, StackSet, StackSetOperationStatus, StackSetStatus},
};
use handover_gates::{Reason, Refusal};
use handover_model::{Manifest, StackFate, StackSetEntry};

use crate::{Error, error::During};

/// Copilot numbers its own operations, so ours must never be small integers.
pub(crate) const OPERATION_PREFIX: &str = "handover-";

pub(crate) struct LiveSet {
    pub description: StackSet,
    pub instances: Vec<StackInstanceSummary>,
    pub is_busy: bool,
}

pub(crate) async fn read(client: &Client, name: &str) -> Result<Option<LiveSet>, Error> {
    let answer = client
        .describe_stack_set()
        .stack_set_name(name)
        .send()
        .await;
    let description = match answer.during("cloudformation:DescribeStackSet", name) {
        Err(error) if error.has_code("StackSetNotFound") => None,
        answer => answer?.stack_set,
    };
    let standing = |set: &StackSet| set.status != Some(StackSetStatus::Deleted);
    let Some(description) = description.filter(standing) else {
        return Ok(None);
    };
    // Operations first: once none is running, the list of instances is final.
    let pages = client
        .list_stack_set_operations()
        .stack_set_name(name)
        .into_paginator();
    let operations = pages.items().send().try_collect().await;
    let operations = operations.during("cloudformation:ListStackSetOperations", name)?;
    let pages = client
        .list_stack_instances()
        .stack_set_name(name)
        .into_paginator();
    let instances = pages.items().send().try_collect().await;
    Ok(Some(LiveSet {
        description,
        instances: instances.during("cloudformation:ListStackInstances", name)?,
        is_busy: operations
            .iter()
            .any(|operation| is_running(operation.status())),
    }))
}

fn is_running(status: Option<&StackSetOperationStatus>) -> bool {
    use StackSetOperationStatus::{Queued, Running, Stopping};
    matches!(status, Some(Queued | Running | Stopping))
}

/// Whether the operation has succeeded. It is refused if it has ended in any other way.
pub(crate) async fn has_succeeded(client: &Client, name: &str, id: &str) -> Result<bool, Error> {
    let request = client.describe_stack_set_operation().stack_set_name(name);
    let answer = request.operation_id(id).send().await;
    let answer = answer.during("cloudformation:DescribeStackSetOperation", name)?;
    let operation = answer.stack_set_operation();
    match operation.and_then(|operation| operation.status()) {
        Some(StackSetOperationStatus::Succeeded) => Ok(true),
        status if is_running(status) => Ok(false),
        _ => {
            let why = operation.and_then(|operation| operation.status_reason());
            let message = format!(
                "Its operation {id} did not succeed ({}). Read the operation's results in the CloudFormation console, fix the cause, and run this again.",
                why.unwrap_or("no reason given")
            );
            Err(Error::refusal(Reason::OperationFailed, name, message))
        }
    }
}

impl LiveSet {
    pub fn template(&self) -> &str {
        self.description.template_body().unwrap_or_default()
    }

    /// An operation on the set reaches every instance, so the bundle must hand each one off.
    pub fn check_instances(&self, entry: &StackSetEntry, manifest: &Manifest) -> Option<Refusal> {
        let stacks = entry
            .instances
            .iter()
            .filter_map(|name| manifest.stack(name));
        let known: Vec<_> = stacks.filter(|s| s.fate == StackFate::HandOff).collect();
        let is_known = |i: &StackInstanceSummary| known.iter().any(|s| i.stack_id() == Some(&s.id));
        let other = self.instances.iter().find(|instance| !is_known(instance))?;
        let message = format!(
            "It has an instance in account {}, {} that the bundle does not hand off. Make a new bundle.",
            other.account().unwrap_or_default(),
            other.region().unwrap_or_default()
        );
        Some(Refusal::new(Reason::StackChanged, &entry.name, message))
    }
}
