use std::fs;

use handover_template::{PatchError, Template, only_policies_differ, retain_patch};

use crate::support::strings;

fn patch(text: &str) -> Result<String, PatchError> {
    retain_patch(text, &strings(&[]))
}

#[test]
fn edge_templates() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/edge")).unwrap();
    let mut paths = Vec::from_iter(folder.map(|entry| entry.unwrap().path()));
    paths.retain(|path| path.extension().is_some());
    paths.sort();
    let mut report = String::new();
    for path in paths {
        let shown = match patch(&fs::read_to_string(&path).unwrap()) {
            Ok(patched) => {
                assert_eq!(patch(&patched).as_ref(), Ok(&patched));
                patched.replace('\r', "<CR>").replace('\u{feff}', "<BOM>")
            }
            Err(error) => format!("refused: {error}\n"),
        };
        report += &format!(
            "=== {}\n{shown}<END>\n",
            path.file_name().unwrap().display()
        );
    }
    insta::assert_snapshot!(report);
}

#[test]
fn only_the_old_value_is_replaced() {
    let resource = |policy: &str| {
        format!(
            "Resources:\n  A:\n    UpdateReplacePolicy: Retain\n    DeletionPolicy:{policy}\n\n    \
             # next\n    Type: T\n"
        )
    };
    for (old, new) in [
        ("   'Delete' # why", "   'Retain' # why"),
        (" # why\n      Delete", " # why\n      Retain"),
        (" # why", " Retain # why"),
        (" !Ref Policy # why", " Retain # why"),
        (" !If [C, Retain, Delete] # why", " Retain # why"),
        (" {Ref: Policy}  # why", " Retain  # why"),
        (
            "\n      Fn::If:\n      - C\n      - 'a'\n      - [b] # why",
            " Retain # why",
        ),
        (" >-\n      Delete", " Retain"),
        (" !Sub |\n      ${Policy}", " Retain"),
    ] {
        assert_eq!(patch(&resource(old)), Ok(resource(new)));
    }
}

const PARENT: &str = "\
Resources:
  Addons:
    Type: AWS::CloudFormation::Stack
    Properties:
      TemplateURL: !Sub https://${Bucket}/old.yml # addons
      Parameters: {TemplateURL: kept, Version: 1.10}
  Other:
    Type: AWS::CloudFormation::Stack
    Properties: {TemplateURL: kept}
  Queue: {Type: AWS::SQS::Queue}
";

#[test]
fn a_nested_stack_points_at_its_patched_child() {
    let urls = strings(&[("Addons", "https://bucket.example/a \"b\" #c.yml")]);
    insta::assert_snapshot!(retain_patch(PARENT, &urls).unwrap());
    for logical_id in ["Queue", "Missing"] {
        assert_eq!(
            retain_patch(PARENT, &strings(&[(logical_id, "url")])),
            Err(PatchError::NotNestedStack {
                logical_id: logical_id.to_owned()
            })
        );
    }
}

#[test]
fn the_proof_catches_every_other_change() {
    let urls = strings(&[("Addons", "new")]);
    let before = Template::parse(PARENT).unwrap();
    let patched = before.retain_patch(&urls).unwrap();
    let lines = [
        ("SQS::Queue", "SNS::Topic"),
        ("{TemplateURL: kept}", "{TemplateURL: moved}"),
        ("kept, ", "moved, "),
        ("1.10", "1.1"),
        ("1.10", "'1.10'"),
        ("\"new\"", "other"),
        ("UpdateReplacePolicy: Retain", "UpdateReplacePolicy: Delete"),
        ("  Queue:", "  Renamed:"),
        ("Resources:", "Description: added\nResources:"),
        ("Resources:", "Resources:\n  Added: {Type: T}"),
    ]
    .map(|(old, new)| {
        let after = Template::parse(&patched.replacen(old, new, 1)).unwrap();
        only_policies_differ(&before, &after, &urls)
            .unwrap_err()
            .to_string()
    });
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn a_macro_that_only_rewrites_values_is_patched() {
    for text in [
        "Transform: AWS::LanguageExtensions\nOutputs: {'Fn::ForEach::A': []}\nResources: {A: {Type: T}}",
        "Transform: [AWS::Serverless-2016-10-31]\nResources: {A: {Type: T}}",
        "Transform: AWS::SecretsManager-2020-07-23\nResources: {A: {Type: T}}",
        "Resources: {A: {Type: T, Properties: {'Fn::Transform': {Name: Mine}}}}",
    ] {
        let patched = Template::parse(&patch(text).unwrap()).unwrap();
        assert!(patched.resource("A").unwrap().is_retained());
    }
}

#[test]
fn a_macro_that_can_make_resources_is_refused_by_name() {
    for (text, place, name) in [
        (
            "Transform: Count\nResources: {A: {Type: T}}",
            "the template",
            "Count",
        ),
        (
            "Resources: {'Fn::ForEach::A': []}",
            "Fn::ForEach::A",
            "Fn::ForEach",
        ),
        (
            "Resources: {'Fn::Transform': {Name: AWS::Include}}",
            "Resources",
            "AWS::Include",
        ),
        (
            "Resources: {A: {'Fn::Transform': {Name: Mine}}}",
            "A",
            "Mine",
        ),
        (
            "Transform: AWS::Serverless-2016-10-31\nResources: {A: {Type: AWS::Serverless::Api}}",
            "A",
            "AWS::Serverless-2016-10-31",
        ),
        (
            "Transform: AWS::SecretsManager-2024-09-16\n\
             Resources: {A: {Type: T, Properties: {HostedRotationLambda: {}}}}",
            "A",
            "AWS::SecretsManager-2024-09-16",
        ),
    ] {
        let (place, name) = (place.to_owned(), name.to_owned());
        assert_eq!(patch(text), Err(PatchError::Macro { place, name }));
    }
}

#[test]
fn a_layout_that_cannot_be_edited_is_refused_by_name() {
    for resource in [
        "? B\n  : Type: T",
        "B:\n   \t Type: T",
        "B:\n    Type: T\n    DeletionPolicy: &anchor",
    ] {
        let text = format!("Resources:\n  A:\n    Type: T\n  {resource}\n  C:\n    Type: T\n");
        let logical_id = "B".to_owned();
        assert_eq!(patch(&text), Err(PatchError::Layout { logical_id }));
    }
}
