//! Tells a person what a run found.

use std::path::Path;

use console::{StyledObject, style};
use handover_model::{Changes, Manifest, Verdict, paths};
use handover_steps::{folder::Installed, outcome::Digest};
use jiff::SignedDuration;
use serde::Serialize;

use crate::{
    context::Context,
    error::{CliError, Exit},
    terminal::{self, plain},
};

pub fn verdict(verdict: Verdict) -> StyledObject<String> {
    let word = style(verdict.to_string()).bold();
    match verdict {
        Verdict::Ready | Verdict::HandedOff => word.green(),
        Verdict::Partial => word.yellow(),
        Verdict::Blocked => word.red(),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn exit(blocked: bool) -> Exit {
    if blocked { Exit::Refused } else { Exit::Fine }
}

/// The verdict, the counts and the first blockers.
pub fn digest_lines(digest: &Digest) -> Vec<String> {
    let counts = &digest.counts;
    let mut lines = vec![
        format!("{}: {}", plain(digest.scope()), verdict(digest.verdict)),
        format!(
            "  {}: {} to hand off, {} kept, {} gone; {} with the retain patch",
            count(counts.stacks, "stack"),
            counts.hand_off,
            counts.keep,
            counts.gone,
            counts.retained
        ),
        format!(
            "  {}, {}, {}",
            count(counts.imports, "Terraform import"),
            count(counts.blockers, "blocker"),
            count(counts.warnings, "warning")
        ),
    ];
    let mut last_code = None;
    for blocker in &digest.blockers {
        let place = [&blocker.subject, &blocker.path].into_iter().flatten();
        let place: Vec<_> = place.map(plain).collect();
        let code = style(blocker.code).red();
        lines.push(format!("\n{code} {}", place.join(" ")));
        lines.push(format!("  {}", plain(&blocker.message)));
        if last_code.replace(blocker.code) != Some(blocker.code) {
            lines.push(format!("  {}", plain(&blocker.remedy)));
        }
    }
    if counts.blockers > digest.blockers.len() {
        let more = counts.blockers - digest.blockers.len();
        lines.push(format!("\nThe report has {more} more."));
    }
    lines
}

fn change_line(changes: &Changes, now: Verdict) -> Option<String> {
    let counted = [
        ("drift found", changes.drift_found.len()),
        ("drift resolved", changes.drift_resolved.len()),
        ("retain patch lost", changes.retain_lost.len()),
        ("newly retained", changes.newly_retained.len()),
        ("stacks added", changes.stacks_added.len()),
        ("stacks gone", changes.stacks_gone.len()),
    ];
    let counted = counted.iter().filter(|(_, number)| *number > 0);
    let before = changes.previous_verdict;
    let parts: Vec<_> = (before != now)
        .then(|| format!("was {before}"))
        .into_iter()
        .chain(counted.map(|(what, number)| format!("{what} ({number})")))
        .collect();
    (!parts.is_empty()).then(|| format!("Since the last run: {}.", parts.join(", ")))
}

/// A bundle that was put in a folder.
#[derive(Serialize)]
struct Delivery<'a> {
    #[serde(flatten)]
    digest: &'a Digest,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<&'a str>,
    out: String,
    files: &'a Installed,
}

pub fn delivered(
    context: &Context,
    manifest: &Manifest,
    run: Option<&str>,
    out: &Path,
    files: &Installed,
) -> Result<Exit, CliError> {
    let digest = Digest::of(manifest);
    let exit = exit(digest.is_blocked() || files.terraform_held_back);
    if context.json {
        terminal::print_json(&Delivery {
            digest: &digest,
            run,
            out: out.display().to_string(),
            files,
        })?;
        return Ok(exit);
    }
    let inside = |path| plain(out.join(path).display());
    let mut lines = digest_lines(&digest);
    lines.push(String::new());
    let changes = manifest.changes.as_ref();
    lines.extend(changes.and_then(|changes| change_line(changes, manifest.verdict)));
    if files.terraform_held_back {
        let remedy = if digest.is_blocked() {
            "Fix the blockers and run again."
        } else {
            "This run has no record of them. Put that run's inventory.json back and use `handover \
             run`, or give --force if they are not in Terraform's state."
        };
        lines.push(format!(
            "{} was left as it was: this run's Terraform lacks stacks that another run \
             delivered, and applying it would destroy their resources. {remedy}",
            inside(paths::TERRAFORM)
        ));
    }
    let removed = files.removed.iter();
    lines.extend(removed.map(|path| format!("Removed {}", inside(path))));
    lines.extend(run.map(|id| format!("Run:     {}", plain(id))));
    lines.push(format!("Report:  {}", inside(paths::REPORT_HTML)));
    if exit == Exit::Fine {
        lines.push(format!("Next:    follow {}", inside(paths::RUNBOOK)));
    }
    terminal::print(lines.join("\n"))?;
    Ok(exit)
}

/// A duration in its largest sensible unit.
pub fn age(age: SignedDuration) -> String {
    let (number, unit) = match age.as_secs().max(0) {
        seconds @ ..120 => (seconds, "second"),
        120..7200 => (age.as_mins(), "minute"),
        7200..172_800 => (age.as_hours(), "hour"),
        _ => (age.as_hours() / 24, "day"),
    };
    count(number as usize, unit)
}
