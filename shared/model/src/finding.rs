//! Something that a run noticed, and how much it matters.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Code;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Blocker,
    Warning,
    Note,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub severity: Severity,
    /// Absent when the finding is about the whole scope.
    pub stack: Option<String>,
    pub logical_id: Option<String>,
    pub code: Code,
    /// The property, such as `Targets[statemachine].RoleArn`.
    pub path: Option<String>,
    /// What happened. It names things, and quotes no property's value.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub difference: Option<Difference>,
}

/// Two values for display, with environment values redacted. An absent one is not set.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    pub template: Option<String>,
    pub live: Option<String>,
}

impl Finding {
    /// A finding about the whole scope, at its code's severity.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            severity: code.severity(),
            stack: None,
            logical_id: None,
            code,
            path: None,
            message: message.into(),
            difference: None,
        }
    }

    pub fn in_stack(mut self, stack: &str) -> Self {
        self.stack = Some(stack.into());
        self
    }

    pub fn on_resource(mut self, stack: &str, logical_id: &str) -> Self {
        self.logical_id = Some(logical_id.into());
        self.in_stack(stack)
    }

    pub fn at(mut self, path: impl Into<String>) -> Self {
        self.path = Some(path.into());
        self
    }

    pub fn is_blocker(&self) -> bool {
        self.severity == Severity::Blocker
    }

    /// `STACK/LOGICAL_ID`, `STACK`, or nothing for the whole scope.
    pub fn subject(&self) -> Option<String> {
        let stack = self.stack.as_ref()?;
        Some(
            self.logical_id
                .as_ref()
                .map_or(stack.clone(), |id| format!("{stack}/{id}")),
        )
    }
}
