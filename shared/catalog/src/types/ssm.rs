//! Parameter Store's parameters. A value is never read: it is the template's, or a variable.

use handover_template::mark;

use super::prelude::*;

pub fn types() -> Vec<ResourceType> {
    let properties = [
        text("Name").assigned(),
        text("Description"),
        text("Type"),
        text("Value").redacted(),
        text("DataType").default("text"),
        text("AllowedPattern"),
        text("Tier").default("Standard"),
        json("Policies").manual(),
        tags(),
    ];
    vec![
        ResourceType::new("AWS::SSM::Parameter", &["aws_ssm_parameter"], properties)
            .known_by("name")
            .reconcile(reconcile)
            .terraform(terraform),
    ]
}

fn reconcile(_: &Source, declared: &mut Value, live: &mut Value) {
    let mut skip = |name, is_skipped: fn(&Value) -> bool| {
        if is_skipped(&declared[name]) {
            declared.pull(name);
            live.pull(name);
        }
    };
    skip("Value", |value| mark::is_opaque(value.text()));
    skip("Tier", |tier| tier == "Intelligent-Tiering");
    // `terraform` refuses them.
    skip("Policies", |_| true);
}

fn terraform(parameter: &Source) -> Result<Vec<Draft>, Problem> {
    let live = parameter.live;
    if live["Type"] == "SecureString" {
        return Err(Problem::new(
            "Type",
            "is now SecureString, and an import would copy the decrypted value into Terraform's \
             state",
        ));
    }
    if !live["Policies"].is_blank() {
        return Err(Problem::new("Policies", "cannot be written in Terraform"));
    }
    let mut draft = parameter.draft();
    if mark::is_opaque(live["Value"].text()) {
        let place = format!("the SSM parameter {}", parameter.physical_id);
        draft = draft.with("value", mark::withheld(parameter.logical_id, &place));
    }
    Ok(vec![draft])
}
