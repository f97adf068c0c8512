//! Terraform names. Users' states hold them, so they must never change between releases.

use std::collections::HashSet;

use handover_model::{Inventory, StackKind, StackRecord, sha256};
use heck::ToSnakeCase;

/// Starts the name of each of a stack's resources: `prod`, `prod_api`, `prod_api_addons`.
pub fn prefix(inventory: &Inventory, stack: &StackRecord) -> String {
    let env = inventory.input.env.as_deref().unwrap_or("app");
    let mut words: Vec<_> = inventory
        .lineage(stack)
        .map(|stack| match stack.kind {
            StackKind::App | StackKind::Environment => env.into(),
            StackKind::StackSetInstance => format!("{env}_{}", stack.region),
            StackKind::Pipeline => {
                format!(
                    "pipeline_{}",
                    stack.tags.get("copilot-pipeline").unwrap_or(&stack.name)
                )
            }
            StackKind::Workload => format!("{env}_{}", stack.workload().unwrap_or(&stack.name)),
            StackKind::Addons => match logical_id_in_parent(inventory, stack) {
                Some("AddonsStack") | None => "addons".into(),
                Some(logical_id) => logical_id.into(),
            },
        })
        .collect();
    words.reverse();
    identifier(&words.join("_"))
}

pub fn logical_id_in_parent<'a>(inventory: &'a Inventory, stack: &StackRecord) -> Option<&'a str> {
    let parent = inventory.stack(stack.parent.as_ref()?)?;
    let resource = parent
        .resources
        .iter()
        .find(|resource| resource.physical_id == stack.id)?;
    Some(&resource.logical_id)
}

/// Any text as a Terraform identifier in snake case.
pub fn identifier(text: &str) -> String {
    let ascii = text.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    // Copilot spells a dash as DASH in logical IDs.
    let name = ascii.replace("DASH", "_").to_snake_case();
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name
    } else {
        format!("_{name}")
    }
}

/// Hands out each name once.
#[derive(Default)]
pub struct Namespace(HashSet<(&'static str, String)>);

impl Namespace {
    /// The wanted name or, if it is taken, that name with a hash of `owner`.
    pub fn claim(&mut self, kind: &'static str, wanted: String, owner: &str) -> String {
        let mut name = wanted;
        while !self.0.insert((kind, name.clone())) {
            name = format!("{name}_{}", &sha256(owner)[..6]);
        }
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_gives_an_identifier() {
        assert_eq!(
            identifier("prod_api_HTTPSListenerRule1"),
            "prod_api_https_listener_rule1"
        );
        assert_eq!(
            identifier("app_ECRRepowebDASHfront"),
            "app_ecr_repoweb_front"
        );
        assert_eq!(identifier("1 \"${é}\".x"), "_1_x");
    }

    #[test]
    fn a_taken_name_is_not_given_again() {
        let mut names = Namespace::default();
        assert_eq!(names.claim("a", "x".into(), "first"), "x");
        assert_eq!(names.claim("b", "x".into(), "first"), "x");
        assert_eq!(names.claim("a", "x".into(), "second"), "x_16367a");
    }
}
