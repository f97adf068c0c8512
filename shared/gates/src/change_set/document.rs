//! One page of `DescribeChangeSet`, in the API's own shape.

use handover_model::document;
use serde::Deserialize;

use crate::{EvidenceError, MAX_CHANGE_SET_BYTES};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct ChangeSet {
    pub change_set_id: String,
    pub stack_id: String,
    pub status: String,
    pub execution_status: String,
    pub status_reason: Option<String>,
    pub next_token: Option<String>,
    #[serde(default, deserialize_with = "list")]
    pub parameters: Vec<Parameter>,
    #[serde(default, deserialize_with = "list")]
    pub changes: Vec<Change>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Parameter {
    pub parameter_key: String,
    pub resolved_value: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Change {
    pub resource_change: Option<ResourceChange>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
pub struct ResourceChange {
    pub action: String,
    pub logical_resource_id: String,
    pub resource_type: String,
    pub replacement: Option<String>,
    pub policy_action: Option<String>,
    pub scope: Vec<String>,
    pub details: Vec<Detail>,
    /// The change set of a nested stack.
    pub change_set_id: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
pub struct Detail {
    pub target: Target,
    pub evaluation: Option<String>,
    pub change_source: Option<String>,
    pub causing_entity: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
pub struct Target {
    pub attribute: String,
    pub name: Option<String>,
    pub requires_recreation: Option<String>,
    pub after_value: Option<String>,
}

/// The AWS CLI writes `null` for a list that the API left out.
fn list<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}

impl ChangeSet {
    pub fn read(bytes: &[u8]) -> Result<Self, EvidenceError> {
        document::parse(bytes, MAX_CHANGE_SET_BYTES).map_err(EvidenceError::ChangeSet)
    }

    pub fn resource_changes(&self) -> impl Iterator<Item = &ResourceChange> {
        self.changes.iter().flat_map(|c| &c.resource_change)
    }
}

impl Target {
    pub(super) fn is_property(&self, name: &str) -> bool {
        self.attribute == "Properties" && self.name.as_deref() == Some(name)
    }

    pub(super) fn label(&self) -> String {
        match &self.name {
            Some(name) => format!("{}.{name}", self.attribute),
            None => self.attribute.clone(),
        }
    }
}
