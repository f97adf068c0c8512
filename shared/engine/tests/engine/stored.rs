//! What users stored with a release opens whole, and keeps its addresses.

use handover_engine::{check, generate, retain_patches, terraform};
use handover_model::Verdict;
use serde_json::Value;

use crate::{FORMAT_1, sample};

#[test]
fn format_1_opens_whole() {
    let stored: Value = serde_json::from_slice(FORMAT_1).unwrap();
    assert!(serde_json::to_value(sample()).unwrap() == stored);
}

/// Users' states hold these addresses. A line may be added, but never changed or removed.
#[test]
fn format_1_keeps_its_addresses() {
    let manifest = check(&sample());
    assert_eq!(manifest.verdict, Verdict::Ready, "{:#?}", manifest.findings);
    let lines: Vec<_> = (manifest.imports.iter())
        .map(|import| format!("{} {}", import.address, import.id))
        .collect();
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn a_job_reads_as_code_that_people_keep() {
    let (_, files) = generate(&sample()).unwrap();
    insta::assert_snapshot!(files["terraform/shop-prod-report.tf"]);
}

#[test]
fn the_steps_give_what_one_pass_does() {
    let inventory = sample();
    let manifest = check(&inventory);
    let mut files = terraform(&inventory, &manifest);
    files.extend(retain_patches(&inventory, &manifest).unwrap());
    assert!(generate(&inventory).unwrap() == (manifest, files));
}
