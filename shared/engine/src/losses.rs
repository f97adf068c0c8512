//! What deleting a stack would do to each of its resources today.

use handover_catalog::handles::NESTED_STACK;
use handover_model::Loss;
use handover_template::{Evaluator, Resource};

use crate::Role;

pub fn on_delete(evaluator: &Evaluator, resource: Resource, role: Role) -> Option<Loss> {
    let loss = |effect: &str, irreplaceable| {
        Some(Loss {
            effect: effect.into(),
            irreplaceable,
        })
    };
    let policy = resource
        .deletion_policy()
        .map(|policy| evaluator.value(policy).value);
    let policy = policy.as_ref().and_then(|policy| policy.as_str());
    match (policy.unwrap_or_else(|| default_policy(resource)), role) {
        ("Retain" | "RetainExceptOnCreate", _) => None,
        ("Snapshot", _) => loss("deleted after a final snapshot", true),
        (_, Role::Handle(handle, _)) => loss(handle.on_delete?, true),
        (_, Role::UsersCustomResource) => loss("its handler runs your own delete code", true),
        _ if resource.type_name == NESTED_STACK => loss("its nested stack is deleted too", false),
        (_, Role::Bookkeeping) => None,
        (_, Role::Managed(kind)) => loss("deleted", kind.irreplaceable),
        (_, Role::Plumbing) => loss("deleted", false),
        (_, Role::Unsupported) => loss("deleted, with any data that it holds", true),
    }
}

fn default_policy(resource: Resource) -> &'static str {
    let in_cluster = !resource.body["Properties"]["DBClusterIdentifier"].is_null();
    match resource.type_name {
        "AWS::RDS::DBCluster" => "Snapshot",
        "AWS::RDS::DBInstance" if !in_cluster => "Snapshot",
        _ => "Delete",
    }
}
