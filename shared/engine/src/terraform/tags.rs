//! Writes the tags that a stack's resources have in common once.

use handover_hcl::{Block, Body, Expr};

use crate::plan::Planned;

/// Points each resource that has the stack's most common tags at a local, and returns its block.
pub fn share(stack: &str, resources: &mut [Planned]) -> Option<Block> {
    let is_literal = |tags: &&Expr| match tags {
        Expr::Object(pairs) => pairs
            .iter()
            .all(|(_, value)| matches!(value, Expr::Text(_))),
        _ => false,
    };
    let all: Vec<_> = resources
        .iter()
        .filter_map(|r| r.draft.body.get("tags"))
        .filter(is_literal)
        .collect();
    let uses = |tags: &Expr| all.iter().filter(|other| **other == tags).count();
    let common = all
        .iter()
        .copied()
        .max_by_key(|tags| uses(tags))
        .filter(|tags| uses(tags) > 1)?
        .clone();
    // Dashes are the only punctuation in a stack's name, so this one is unique too.
    let name = format!("{}_tags", stack.replace('-', "_"));
    let name = if name.starts_with(|c: char| c.is_ascii_digit()) {
        format!("_{name}")
    } else {
        name
    };
    for body in resources
        .iter_mut()
        .map(|resource| &mut resource.draft.body)
    {
        if body.get("tags") == Some(&common) {
            body.set("tags", Expr::Code(format!("local.{name}")));
        }
    }
    Some(Block::new("locals", &[], Body::new().with(&name, common)))
}
