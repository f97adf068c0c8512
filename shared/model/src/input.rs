//! What a person asks a run to do.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::document::{self, DocumentError};

/// Step Functions refuses an input above 256 KiB.
const MAX_BYTES: usize = 512 << 10;
const MAX_NAME_LENGTH: usize = 255;

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum InputError {
    #[error(r#"the run input was refused: {0}. A complete input is {{"app":"shop","env":"prod"}}"#)]
    Document(#[from] DocumentError),
    #[error(
        "{value:?} is not a valid {field}: use 1 to {MAX_NAME_LENGTH} letters, digits and dashes, as Copilot does"
    )]
    Name { field: &'static str, value: String },
    #[error(
        "{0:?} does not name a resource: write STACK/LOGICAL_ID, such as shop-prod-api/LogGroup"
    )]
    Resource(String),
}

/// The input of a run, from the console or the command line.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunInput {
    /// The Copilot application.
    pub app: String,
    /// The environment. Without it, the run covers the app layer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub env: Option<String>,
    /// Workloads or stacks to leave on Copilot, with all that they depend on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keep: Vec<String>,
    /// Resources whose live values are adopted where they differ from the template.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accept_drift: Vec<ResourceName>,
    /// Resources to retain but leave outside Terraform.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub leave_unmanaged: Vec<ResourceName>,
    /// Resources and parameters whose plain secret in a template the bundle may hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accept_secret: Vec<ResourceName>,
    /// Who registers new task definition revisions after the hand-off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revisions: Revisions,
    /// For the app layer: environments in other accounts that have been handed off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub handed_off_envs: Vec<String>,
    /// Whether the workflow only writes the retain patches, or applies them too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retain: RetainMode,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Revisions {
    #[default]
    Terraform,
    Ci,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RetainMode {
    #[default]
    Write,
    Apply,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl RunInput {
    pub fn parse(bytes: &[u8]) -> Result<Self, InputError> {
        // serde would also fill a struct from a list, by position.
        let object: serde_json::Map<_, _> = document::parse(bytes, MAX_BYTES)?;
        let input: Self = serde_json::from_value(object.into())
            .map_err(|error| DocumentError::Invalid(error.to_string()))?;
        input.validate()?;
        Ok(input)
    }

    /// Names become S3 keys, SSM paths and file names, so only Copilot's own alphabet passes.
    pub fn validate(&self) -> Result<(), InputError> {
        self.scope().validate()?;
        self.keep
            .iter()
            .try_for_each(|name| check_name("workload or stack name", name))?;
        self.handed_off_envs
            .iter()
            .try_for_each(|name| check_name("environment name", name))
    }

    pub fn scope(&self) -> Scope {
        Scope {
            app: self.app.clone(),
            env: self.env.clone(),
        }
    }
}

fn check_name(field: &'static str, value: &str) -> Result<(), InputError> {
    if is_name(value) {
        return Ok(());
    }
    Err(InputError::Name {
        field,
        value: value.chars().take(80).collect(),
    })
}

pub(crate) fn is_name(text: &str) -> bool {
    (1..=MAX_NAME_LENGTH).contains(&text.len())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

/// An environment, or an app's own layer: one Terraform root, one state, one bundle.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Scope {
    pub app: String,
    pub env: Option<String>,
}

impl Scope {
    pub fn validate(&self) -> Result<(), InputError> {
        check_name("app name", &self.app)?;
        self.env
            .iter()
            .try_for_each(|env| check_name("environment name", env))
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.env {
            Some(env) => write!(f, "{}/{env}", self.app),
            None => f.write_str(&self.app),
        }
    }
}

/// A resource, written `STACK/LOGICAL_ID`. For a nested stack, `STACK` may be the root's name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub struct ResourceName {
    pub stack: String,
    pub logical_id: String,
}

impl FromStr for ResourceName {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        match text.split_once('/') {
            Some((stack, logical_id)) if is_name(stack) && is_name(logical_id) => Ok(Self {
                stack: stack.into(),
                logical_id: logical_id.into(),
            }),
            _ => Err(InputError::Resource(text.chars().take(80).collect())),
        }
    }
}

impl TryFrom<String> for ResourceName {
    type Error = InputError;

    fn try_from(text: String) -> Result<Self, InputError> {
        text.parse()
    }
}

impl From<ResourceName> for String {
    fn from(name: ResourceName) -> Self {
        name.to_string()
    }
}

impl fmt::Display for ResourceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.stack, self.logical_id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(text: &str) -> String {
        RunInput::parse(text.as_bytes()).unwrap_err().to_string()
    }

    #[test]
    fn only_the_app_is_required() {
        let input = RunInput::parse(br#"{"app":"shop"}"#).unwrap();
        assert_eq!(input.scope().to_string(), "shop");
        assert_eq!(serde_json::to_string(&input).unwrap(), r#"{"app":"shop"}"#);
    }

    #[test]
    fn a_misspelt_key_is_refused_with_the_right_ones() {
        let message = refusal(r#"{"app":"shop","environment":"prod"}"#);
        assert!(message.contains("unknown field `environment`") && message.contains("`env`"));
    }

    #[test]
    fn names_cannot_leave_their_key_or_folder() {
        assert!(refusal(r#"{"app":"../shop"}"#).contains("not a valid app name"));
        assert!(refusal(r#"{"app":"shop","env":""}"#).contains("not a valid environment name"));
        assert!(refusal(r#"{"app":"a","accept_drift":["LogGroup"]}"#).contains("STACK/LOGICAL_ID"));
        assert!(refusal(r#"["shop"]"#).contains("expected a map"));
    }
}
