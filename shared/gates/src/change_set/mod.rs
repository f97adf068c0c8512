//! The gate on the change sets that apply a retain patch.

mod document;

use std::collections::{BTreeMap, BTreeSet};

use handover_model::{Manifest, StackEntry, StackFate};

pub use self::document::{Change, ChangeSet, Detail, Parameter, ResourceChange, Target};
use crate::{Outcome, Reason, Refusal, count, deployed::NESTED_STACK};

const POLICIES: [&str; 2] = ["DeletionPolicy", "UpdateReplacePolicy"];

/// Values of a stack as it is deployed, which a patch must leave as they are.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Values {
    /// What each SSM-typed parameter resolved to at the last deploy.
    pub resolved: BTreeMap<String, String>,
    pub outputs: BTreeMap<String, String>,
}

/// Checks the pages of a root stack's change set and of its nested ones, in any order.
///
/// `values` is by stack name. Refusals name properties and never quote their values.
pub fn check(
    pages: &[ChangeSet],
    manifest: &Manifest,
    stack: &str,
    values: &BTreeMap<String, Values>,
) -> Outcome {
    let wrong_stack =
        |message: &str| Outcome::refused(vec![Refusal::new(Reason::WrongStack, stack, message)]);
    let entry = match manifest.stack(stack) {
        Some(entry) if entry.fate != StackFate::HandOff => {
            return wrong_stack("The bundle does not hand this stack off, so it has no patch.");
        }
        Some(entry) if is_nested(entry, manifest) => {
            return wrong_stack("This stack is nested. Name its root stack.");
        }
        Some(entry) => entry,
        None => return wrong_stack("The bundle has no such stack."),
    };
    let mut gate = Gate {
        manifest,
        values,
        unvisited: BTreeMap::new(),
        refusals: Vec::new(),
        changed: 0,
    };
    for page in pages {
        let id = page.change_set_id.as_str();
        gate.unvisited.entry(id).or_default().push(page);
    }
    let Some(root) = pages.iter().find(|page| page.stack_id == entry.id) else {
        let message = format!("None of the change sets is for {}.", entry.id);
        return wrong_stack(&message);
    };
    gate.visit(&root.change_set_id, entry);
    for page in std::mem::take(&mut gate.unvisited).into_values().flatten() {
        let message = format!("It is not part of the change set of {stack}. Leave it out.");
        gate.refuse(Reason::WrongStack, &page.change_set_id, message);
    }
    let changed = count(gate.changed, "resource");
    let summary = format!("{changed} to retain, and nothing else changes");
    Outcome::new(summary, gate.refusals)
}

/// As [`check`], for files that a person saved. Pages carry no number, so a missing first or
/// middle one shows only by the resources that it would have listed.
pub fn check_saved(
    pages: &[ChangeSet],
    manifest: &Manifest,
    stack: &str,
    values: &BTreeMap<String, Values>,
) -> Outcome {
    let outcome = check(pages, manifest, stack, values);
    if !outcome.passed {
        return outcome;
    }
    let mut listed: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for page in pages {
        let Some(entry) = manifest.stacks.iter().find(|s| s.id == page.stack_id) else {
            continue;
        };
        let ids = page
            .resource_changes()
            .map(|c| c.logical_resource_id.as_str());
        listed.entry(&entry.name).or_default().extend(ids);
    }
    let left_out = manifest.resources.iter().filter(|resource| {
        let ids = listed.get(resource.stack.as_str());
        resource.on_delete.is_some() && ids.is_some_and(|ids| !ids.contains(&*resource.logical_id))
    });
    let refusals = left_out.map(|resource| {
        let subject = format!("{}/{}", resource.stack, resource.logical_id);
        let message = "The change set does not retain this resource. Pass every page, and make the change set from the bundle's patch.";
        Refusal::new(Reason::ChangeSetIncomplete, subject, message)
    });
    Outcome::new(outcome.summary, refusals.collect())
}

struct Gate<'a> {
    manifest: &'a Manifest,
    values: &'a BTreeMap<String, Values>,
    unvisited: BTreeMap<&'a str, Vec<&'a ChangeSet>>,
    refusals: Vec<Refusal>,
    changed: usize,
}

impl<'a> Gate<'a> {
    fn refuse(&mut self, reason: Reason, subject: &str, message: impl AsRef<str>) {
        self.refusals.push(Refusal::new(reason, subject, message));
    }

    /// Checks one set with those nested in it, and tells whether all of them passed.
    fn visit(&mut self, id: &str, stack: &'a StackEntry) -> bool {
        let refused_before = self.refusals.len();
        let Some(pages) = self.unvisited.remove(id) else {
            let message = format!("Its change set is missing. Describe {id} and pass that too.");
            self.refuse(Reason::ChangeSetIncomplete, &stack.name, message);
            return false;
        };
        let changes: Vec<_> = pages.iter().flat_map(|p| p.resource_changes()).collect();
        self.check_pages(&pages, changes.is_empty(), stack);

        let mut proven = BTreeMap::new();
        for change in changes.iter().filter(|c| c.resource_type == NESTED_STACK) {
            let id = change.logical_resource_id.as_str();
            match (self.child(stack, id), &change.change_set_id) {
                (Some(child), Some(set)) => {
                    if self.visit(set, child) {
                        proven.insert(id, child);
                    }
                }
                (Some(_), None) if change.details.iter().all(sets_policy) => {}
                (Some(child), None) => self.refuse(
                    Reason::ChangeSetIncomplete,
                    &child.name,
                    "It has no nested change set. Create the change set with --include-nested-stacks.",
                ),
                (None, _) => self.refuse(
                    Reason::WrongStack,
                    &format!("{}/{id}", stack.name),
                    "The bundle does not record this nested stack. Make a new bundle.",
                ),
            }
        }
        let echoing = self.echoing(&changes, &proven);
        for change in changes {
            self.changed += usize::from(change.details.iter().any(sets_policy));
            if let Some((reason, message)) = self.problem(change, stack, &proven, &echoing) {
                let subject = format!("{}/{}", stack.name, change.logical_resource_id);
                self.refuse(reason, &subject, message);
            }
        }
        self.refusals.len() == refused_before
    }

    fn child(&self, parent: &StackEntry, logical_id: &str) -> Option<&'a StackEntry> {
        self.manifest.stacks.iter().find(|stack| {
            stack.parent.as_ref() == Some(&parent.name)
                && stack.logical_id.as_deref() == Some(logical_id)
        })
    }

    fn check_pages(&mut self, pages: &[&ChangeSet], empty: bool, stack: &StackEntry) {
        let name = &stack.name;
        if pages.iter().all(|page| page.next_token.is_some()) {
            let message = "The last page of its change set is missing. Describe it again without --max-items or --no-paginate.";
            self.refuse(Reason::ChangeSetIncomplete, name, message);
        }
        // A nested stack that is retained already has nothing to change.
        let nested = is_nested(stack, self.manifest);
        let may_be_empty = nested && stack.retained;
        for page in pages {
            let why = page.status_reason.as_deref().unwrap_or("no reason given");
            let unchanged = why.contains("didn't contain changes") || why.contains("No updates");
            let executable = nested || page.execution_status == "AVAILABLE";
            if page.stack_id != stack.id {
                let message = format!("Its change set is for another stack, {}.", page.stack_id);
                self.refuse(Reason::WrongStack, name, message);
            } else if empty && (unchanged || page.status == "CREATE_COMPLETE") {
                if !may_be_empty {
                    let message = "Its change set changes nothing, which does not show that it is retained. Run `handover verify retained`.";
                    self.refuse(Reason::ChangeSetEmpty, name, message);
                }
            } else if page.status != "CREATE_COMPLETE" || !executable {
                let message = format!(
                    "Its change set is {} and {} ({why}). Only a new, complete one can be executed.",
                    page.status, page.execution_status
                );
                self.refuse(Reason::ChangeSetFailed, name, message);
            } else {
                self.check_parameters(page, name);
            }
            if page.changes.iter().any(|c| c.resource_change.is_none()) {
                let message = "Its change set holds a kind of change that handover does not know.";
                self.refuse(Reason::NotPolicyOnly, name, message);
            }
        }
    }

    /// `UsePreviousValue` keeps an SSM parameter's name, and fetches its value anew.
    fn check_parameters(&mut self, page: &ChangeSet, stack: &str) {
        let Some(values) = self.values.get(stack) else {
            return;
        };
        for parameter in &page.parameters {
            let key = &parameter.parameter_key;
            if let (Some(new), Some(old)) = (&parameter.resolved_value, values.resolved.get(key))
                && new != old
            {
                let message = format!(
                    "The SSM parameter behind {key} has changed since the last deploy, and any update would deploy its new value. Restore the old value, or deploy once with Copilot and make a new bundle."
                );
                self.refuse(Reason::ParameterMoved, stack, message);
            }
        }
    }

    fn problem(
        &self,
        change: &ResourceChange,
        stack: &StackEntry,
        proven: &BTreeMap<&str, &StackEntry>,
        echoing: &BTreeSet<&str>,
    ) -> Option<(Reason, String)> {
        let unwanted = |what: String| {
            let message = format!(
                "The change set {what}. Do not execute it. The usual causes are a deploy since the bundle, an SSM parameter with a new value, and non-ASCII text, which CloudFormation returns as `?`. Fix the cause, deploy once with Copilot, and make a new bundle."
            );
            Some((Reason::NotPolicyOnly, message))
        };
        if change.action != "Modify" {
            return unwanted(format!("has the action {} here", change.action));
        }
        let child = self.child(stack, &change.logical_resource_id);
        let mut echoes = false;
        for detail in &change.details {
            let target = &detail.target;
            let repoints = child.filter(|_| target.is_property("TemplateURL"));
            if sets_policy(detail) || repoints.is_some() && !is_dynamic(detail) {
                let wanted = repoints.map_or(Some("Retain"), |child| child.patch_url.as_deref());
                if target.after_value.is_none() {
                    let message = "The new values are not shown. Describe the change set with --include-property-values.";
                    return Some((Reason::ChangeSetIncomplete, message.into()));
                } else if target.after_value.as_deref() != wanted {
                    let wanted = wanted.unwrap_or("the recorded patch");
                    return unwanted(format!(
                        "sets {} to something else than {wanted}",
                        target.label()
                    ));
                } else if target
                    .requires_recreation
                    .as_ref()
                    .is_some_and(|r| r != "Never")
                {
                    return unwanted("may replace this resource".into());
                }
            } else if self.echoes_proven_child(detail, proven)
                || referred(detail).is_some_and(|id| echoing.contains(id))
            {
                echoes = true;
            } else if !(is_dynamic(detail)
                && detail.change_source.as_deref() == Some("Automatic")
                && proven.contains_key(change.logical_resource_id.as_str()))
            {
                return unwanted(format!("changes {}", target.label()));
            }
        }
        let explained =
            |scope: &String| change.details.iter().any(|d| d.target.attribute == *scope);
        if let Some(scope) = change.scope.iter().find(|scope| !explained(scope)) {
            return unwanted(format!("changes {scope} without saying how"));
        }
        if change.details.is_empty() {
            return unwanted("modifies this resource without saying how".into());
        }
        let in_place = match change.replacement.as_deref() {
            Some("False") => change
                .policy_action
                .as_ref()
                .is_none_or(|action| action == "Retain"),
            Some("Conditional") => echoes,
            _ => false,
        };
        unwanted("may replace this resource".into()).filter(|_| !in_place)
    }

    /// The resources that read a proven child's output, directly or through each other.
    fn echoing<'c>(
        &self,
        changes: &[&'c ResourceChange],
        proven: &BTreeMap<&str, &StackEntry>,
    ) -> BTreeSet<&'c str> {
        let (mut pending, mut referrers) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for change in changes {
            let id = change.logical_resource_id.as_str();
            for detail in &change.details {
                if self.echoes_proven_child(detail, proven) {
                    pending.push(id);
                } else if let Some(cause) = referred(detail) {
                    referrers.entry(cause).or_default().push(id);
                }
            }
        }
        let mut echoing = BTreeSet::new();
        while let Some(id) = pending.pop() {
            echoing.insert(id);
            pending.extend(referrers.remove(id).unwrap_or_default());
        }
        echoing
    }

    /// CloudFormation lists whatever reads a changing nested stack's output as "may change".
    /// If the child changes only policies, the output stays as it is, unless its text was lost.
    fn echoes_proven_child(&self, detail: &Detail, proven: &BTreeMap<&str, &StackEntry>) -> bool {
        let cause = detail.causing_entity.as_deref().unwrap_or_default();
        let Some((logical_id, output)) = cause.split_once(".Outputs.") else {
            return false;
        };
        let value = proven
            .get(logical_id)
            .and_then(|child| self.values.get(&child.name)?.outputs.get(output));
        is_dynamic(detail)
            && detail.change_source.as_deref() == Some("ResourceAttribute")
            && value.is_some_and(|value| !value.contains('?'))
    }
}

/// A nested stack that has outlived its parent is updated on its own.
pub fn is_nested(stack: &StackEntry, manifest: &Manifest) -> bool {
    let parent = stack.parent.as_ref().and_then(|name| manifest.stack(name));
    parent.is_some_and(|parent| parent.fate == StackFate::HandOff)
}

/// The resource of the same stack whose change alone would cause this one.
fn referred(detail: &Detail) -> Option<&str> {
    let source = detail.change_source.as_deref();
    let follows = matches!(source, Some("ResourceReference" | "ResourceAttribute"));
    let cause = detail.causing_entity.as_deref()?;
    let id = cause.split('.').next();
    id.filter(|_| follows && is_dynamic(detail) && !cause.contains(".Outputs."))
}

fn sets_policy(detail: &Detail) -> bool {
    POLICIES.contains(&detail.target.attribute.as_str())
}

fn is_dynamic(detail: &Detail) -> bool {
    detail.evaluation.as_deref() == Some("Dynamic")
}
