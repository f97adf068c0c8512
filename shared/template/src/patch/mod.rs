//! Adds `Retain` policies to a template's text, and proves that nothing else changed.

mod edit;
mod proof;

use std::collections::BTreeMap;

pub use self::proof::only_policies_differ;
use crate::{MAX_DEPLOYABLE_BYTES, ParseError, Template, macros};

const NESTED_STACK: &str = "AWS::CloudFormation::Stack";
const TEMPLATE_URL: &str = "TemplateURL";

/// Why a template cannot be patched safely, or why a patch is not what it should be.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatchError {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error(
        "{place} uses the macro {name}, which can make resources that the text cannot give a \
         policy; deploy the processed template in its place, then try again"
    )]
    Macro { place: String, name: String },
    #[error(
        "{logical_id} is not a nested stack with a TemplateURL in this template, so it cannot \
         point at a patched child"
    )]
    NotNestedStack { logical_id: String },
    #[error(
        "resource {logical_id} is written in a YAML form that cannot be edited in place; give it \
         plain `Key: value` lines, or add both Retain policies yourself"
    )]
    Layout { logical_id: String },
    #[error(
        "the patched template would have {bytes} bytes, and CloudFormation takes at most \
         {MAX_DEPLOYABLE_BYTES}; shorten the template first"
    )]
    TooLarge { bytes: usize },
    #[error("resource {logical_id} does not have both policies set to Retain")]
    NotRetained { logical_id: String },
    #[error("nested stack {logical_id} does not point at its patched child")]
    WrongChildUrl { logical_id: String },
    #[error("{path} differs, and a retain patch may change only the two policies")]
    Changed { path: String },
}

/// Sets both policies of every resource to `Retain`, and points each nested stack named in
/// `child_urls` at its new template. No other byte changes.
pub fn retain_patch(
    text: &str,
    child_urls: &BTreeMap<String, String>,
) -> Result<String, PatchError> {
    Template::parse(text)?.retain_patch(child_urls)
}

impl Template {
    /// The same as [`retain_patch`], for a template that is already parsed.
    pub fn retain_patch(
        &self,
        child_urls: &BTreeMap<String, String>,
    ) -> Result<String, PatchError> {
        check_patchable(self, child_urls)?;
        let edits = edit::plan(self, child_urls)?;
        let patched = edit::apply(&self.text, &edits)?;
        if patched.len() > MAX_DEPLOYABLE_BYTES {
            let bytes = patched.len();
            return Err(PatchError::TooLarge { bytes });
        }
        if edits.is_empty() {
            only_policies_differ(self, self, child_urls)?;
            return Ok(patched);
        }
        let after = Template::parse(&patched).map_err(|_| edit::blame(&self.text, &edits))?;
        match only_policies_differ(self, &after, child_urls) {
            Ok(()) => Ok(patched),
            // The edit was made and did not take.
            Err(
                PatchError::NotRetained { logical_id } | PatchError::WrongChildUrl { logical_id },
            ) => Err(PatchError::Layout { logical_id }),
            Err(error) => Err(error),
        }
    }
}

fn check_patchable(
    template: &Template,
    child_urls: &BTreeMap<String, String>,
) -> Result<(), PatchError> {
    if let Some((place, name)) = macros::resource_maker(template) {
        return Err(PatchError::Macro {
            place: place.to_owned(),
            name: name.to_owned(),
        });
    }
    for logical_id in child_urls.keys() {
        let is_nested_stack = template.resource(logical_id).is_some_and(|resource| {
            resource.type_name == NESTED_STACK
                && resource.body["Properties"].get(TEMPLATE_URL).is_some()
        });
        if !is_nested_stack {
            let logical_id = logical_id.clone();
            return Err(PatchError::NotNestedStack { logical_id });
        }
    }
    Ok(())
}
