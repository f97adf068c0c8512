//! The app's StackSet. Its instances share one patch, so they go or stay together.

use std::collections::BTreeMap;

use handover_model::{
    Inventory, Manifest, StackEntry, StackFate, StackKind, StackRecord, StackSetEntry,
    StackSetRecord, paths, sha256,
};
use handover_template::{Template, only_policies_differ};

use crate::patches::{Patch, Patches};

/// The StackSet through which alone the stack can be updated.
pub fn owner<'a>(inventory: &'a Inventory, stack: &StackRecord) -> Option<&'a StackSetRecord> {
    let mut sets = inventory.stack_sets.iter();
    sets.find(|set| !set.gone && set.instances.contains(&stack.name))
}

/// Adds each set's patch under the set's name, and a refusal for each instance that it misfits.
pub fn add_patches<'a>(inventory: &'a Inventory, patches: &mut Patches<'a>) {
    for set in inventory.stack_sets.iter().filter(|set| !set.gone) {
        let patch = patch(set);
        let instances = set.instances.iter().filter_map(|n| inventory.stack(n));
        for stack in instances.filter(|stack| !stack.gone) {
            let problem = match &patch {
                Ok(patch) => misfit(set, stack, patch),
                Err(reason) => Some(format!("In its StackSet's template: {reason}")),
            };
            patches.extend(problem.map(|reason| (stack.name.as_str(), Err(reason))));
        }
        patches.insert(&set.name, patch);
    }
}

fn patch(set: &StackSetRecord) -> Result<Patch, String> {
    let template = Template::parse(&set.template).map_err(|error| error.to_string())?;
    let text = template.retain_patch(&BTreeMap::new());
    let extension = if template.is_json() { "json" } else { "yml" };
    Ok(Patch {
        path: format!("{}stackset-{}.{extension}", paths::RETAIN, set.name),
        text: text.map_err(|error| error.to_string())?,
        url: None,
    })
}

/// An instance that missed an update would receive that one along with the patch.
fn misfit(set: &StackSetRecord, stack: &StackRecord, patch: &Patch) -> Option<String> {
    // A template that was not read, or cannot be parsed, is reported for that.
    let deployed = Template::parse(&stack.template).ok()?;
    let fits = Template::parse(&patch.text)
        .is_ok_and(|patch| only_policies_differ(&deployed, &patch, &BTreeMap::new()).is_ok());
    (!fits).then(|| {
        format!(
            "Its template is not that of the StackSet {}, so the patch would change more than \
             policies. Bring it up to date with `aws cloudformation update-stack-instances`.",
            set.name
        )
    })
}

/// Needs the manifest's stacks and findings.
pub fn entries(
    inventory: &Inventory,
    manifest: &Manifest,
    patches: &Patches,
) -> Vec<StackSetEntry> {
    let entry = |set: &StackSetRecord| {
        let stacks = set.instances.iter().filter_map(|name| manifest.stack(name));
        // A stack that outlived its set is patched by itself.
        let stacks = stacks.filter(|stack| !set.gone || stack.fate == StackFate::Gone);
        let stacks: Vec<_> = stacks.collect();
        let fate = fate(set, &stacks, manifest);
        let patch = patches.get(set.name.as_str()).and_then(|p| p.as_ref().ok());
        let is_patched = || Template::parse(&set.template).is_ok_and(|t| t.unretained().is_empty());
        StackSetEntry {
            name: set.name.clone(),
            fate,
            retained: stacks.iter().all(|stack| stack.retained) && (set.gone || is_patched()),
            instances: stacks.iter().map(|stack| stack.name.clone()).collect(),
            template_sha256: sha256(&set.template),
            patch: (patch.filter(|_| fate == StackFate::HandOff)).map(|patch| patch.path.clone()),
        }
    };
    inventory.stack_sets.iter().map(entry).collect()
}

fn fate(set: &StackSetRecord, instances: &[&StackEntry], manifest: &Manifest) -> StackFate {
    let is_kept = |stack: &StackEntry| stack.fate == StackFate::Keep;
    let mut app_stacks = manifest.stacks.iter().filter(|s| s.kind == StackKind::App);
    if set.gone {
        StackFate::Gone
    } else if instances.iter().copied().any(is_kept)
        || (instances.is_empty() && app_stacks.any(is_kept))
        || manifest.blockers().any(|finding| finding.stack.is_none())
    {
        StackFate::Keep
    } else {
        StackFate::HandOff
    }
}
