//! Keeps the generated reference page fresh.

use std::{env, fs};

#[test]
fn the_findings_page_lists_todays_codes() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/findings.md");
    let page = handover_report::findings_reference().unwrap();
    if env::var_os("UPDATE_DOCS").is_some_and(|value| value == "1") {
        fs::write(path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(path).is_ok_and(|stored| stored == page),
        "docs/findings.md is stale; run this test with UPDATE_DOCS=1"
    );
}
