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

#[test]
fn cycles_and_unknown_names_lose_no_stack_from_the_picture() {
    let mut manifest = common::ready(20);
    let names: Vec<_> = manifest.stacks.iter().map(|it| it.name.clone()).collect();
    for (stack, next) in manifest.stacks.iter_mut().zip(names.iter().cycle().skip(1)) {
        stack.depends_on = vec![next.clone(), "elsewhere".into()];
    }
    manifest.stacks[0].parent = Some(names[1].clone());
    manifest.stacks[1].parent = Some(names[0].clone());
    let page = &render(&manifest).unwrap()["report.html"];
    assert_eq!(page.matches(r#"class="node "#).count(), names.len());
    assert!(render(&Manifest::default()).is_ok());
}

#[test]
fn a_long_value_is_cut_down_to_where_it_differs() {
    let value = |middle| format!("{0} {middle} {0}", "filler ".repeat(5000));
    let mut manifest = common::partial(1);
    manifest.findings = vec![common::drift("shop-prod-job0", &value("30"), &value("300"))];
    let files = render(&manifest).unwrap();
    assert!(files["report.html"].contains(" <mark>300</mark> "));
    assert!(files["report.md"].contains(" 300 ") && files["report.md"].len() < 8000);
}
