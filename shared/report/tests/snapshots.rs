//! What each verdict reads like.
#![cfg(test)]

mod common;

use handover_model::Manifest;
use handover_report::render;

fn snapshot(name: &str, manifest: &Manifest, expected: &[&str]) {
    let mut files = render(manifest).unwrap();
    assert!(files.remove("report.html").is_some());
    assert_eq!(files.keys().collect::<Vec<_>>(), expected);
    for (path, text) in files {
        // The scripts differ only in their last lines, so two scopes show them all.
        if path.ends_with(".md") || ["ready", "app_layer"].contains(&name) {
            insta::assert_snapshot!(format!("{name}_{path}"), text);
        }
    }
}

const EVERY_FILE: &[&str] = &["RUNBOOK.md", "backup.sh", "cleanup.sh", "report.md"];
const NO_BACKUP: &[&str] = &["RUNBOOK.md", "cleanup.sh", "report.md"];

#[test]
fn ready() {
    snapshot("ready", &common::ready(1), EVERY_FILE);
}

#[test]
fn partial() {
    snapshot("partial", &common::partial(2), NO_BACKUP);
}

#[test]
fn blocked() {
    snapshot("blocked", &common::blocked(), &["RUNBOOK.md", "report.md"]);
}

#[test]
fn handed_off() {
    snapshot("handed_off", &common::handed_off(), NO_BACKUP);
}

#[test]
fn app_layer() {
    snapshot("app_layer", &common::app_layer(), EVERY_FILE);
}
