//! Properties of the patcher, on generated templates in many layouts.

use handover_template::{Template, retain_patch};
use proptest::prelude::*;
use proptest::{collection::vec, sample::select, sample::subsequence};
use serde_json::Value;

use crate::support::{seeded, strings};

const VALUES: &[&str] = &[
    " Retain",
    " Delete # é",
    " \"Snapshot\"",
    " !Ref P",
    " !If [C, Retain,\n~~~Delete]",
    " !If\n~~- C\n~~- Retain\n~~- {Ref: P}",
    "\n~~~Ref: P",
    " |+\n~~~DeletionPolicy: Delete\n",
];

/// The lines of one resource, with `~` for a level of indentation.
fn body() -> impl Strategy<Value = String> {
    let keys = vec![
        "DeletionPolicy",
        "'UpdateReplacePolicy'",
        "Metadata",
        "DeletionPolicy",
    ];
    let values = vec(select(VALUES), 4);
    let entries = (subsequence(keys, 0..=4), values).prop_map(|(keys, values)| {
        let given = keys
            .iter()
            .zip(values)
            .map(|(key, value)| format!("{key}:{value}"));
        let fixed = [
            "Type: AWS::CloudFormation::Stack",
            "Properties:\n~~~TemplateURL: >\n~~~~old",
            "# DeletionPolicy: Delete",
        ];
        Vec::from_iter(given.chain(fixed.map(String::from)))
    });
    entries
        .prop_shuffle()
        .prop_map(|entries| entries.iter().map(|entry| format!("\n~~{entry}")).collect())
}

fn template() -> impl Strategy<Value = String> {
    let style = (
        1..5_usize,
        select(&["\n", "\r\n", "\r"][..]),
        any::<bool>(),
        0..4,
    );
    (vec(body(), 1..4), style).prop_map(|(bodies, (indent, line_break, has_bom, syntax))| {
        let resources = bodies.iter().enumerate();
        let resources: String = resources
            .map(|(n, body)| format!("\n~R{n}:{body}"))
            .collect();
        let yaml = format!("Description: café 🚀\nResources:{resources}");
        let yaml = yaml.replace('~', &" ".repeat(indent));
        let text = match syntax {
            0 => document(&yaml).to_string(),
            1 => format!("{:#}", document(&yaml)).replace("  ", "\t"),
            _ => yaml,
        };
        let bom = if has_bom { "\u{feff}" } else { "" };
        bom.to_owned() + &text.replace('\n', line_break)
    })
}

fn document(text: &str) -> Value {
    Template::parse(text).unwrap().document().clone()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn only_policies_and_urls_change_and_only_once(
        text in template(),
        url in vec(any::<char>(), 0..8).prop_map(String::from_iter),
    ) {
        let urls = strings(&[("R0", &url)]);
        let patched = retain_patch(&text, &urls).unwrap();

        let mut expected = document(&text);
        expected["Resources"]["R0"]["Properties"]["TemplateURL"] = url.into();
        for body in expected["Resources"].as_object_mut().unwrap().values_mut() {
            body["DeletionPolicy"] = "Retain".into();
            body["UpdateReplacePolicy"] = "Retain".into();
        }
        prop_assert_eq!(document(&patched), expected);

        let shape = |text: &str| (
            Template::parse(text).unwrap().is_json(),
            text.starts_with('\u{feff}'),
            text.matches("# DeletionPolicy").count(),
            text.matches("# é").count(),
            text.replace("\r\n", "").contains('\n'),
            text.replace("\r\n", "").contains('\r'),
        );
        prop_assert_eq!(shape(&patched), shape(&text));
        prop_assert_eq!(retain_patch(&patched, &urls).unwrap(), patched);
    }
}
