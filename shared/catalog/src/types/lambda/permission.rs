//! The statements of a function's policy.

use super::{FUNCTION, shorten_function_name};
use crate::{arguments, types::prelude::*, values::function_and_qualifier};

pub const PERMISSION: &str = "aws_lambda_permission";
const UNDECLARED: &str = "Permissions";

fn statement() -> Vec<Property> {
    vec![
        text("StatementId").live_only(),
        text("Action"),
        text("Principal"),
        text("PrincipalOrgID"),
        text("SourceAccount"),
        text("SourceArn"),
        text("FunctionUrlAuthType"),
        flag("InvokedViaFunctionUrl"),
        text("EventSourceToken").redacted(),
        // No argument can hold these, so replacing the permission would widen it.
        texts("Inexpressible").live_only().manual(),
    ]
}

pub fn permission() -> ResourceType {
    let mut properties = statement();
    properties.push(text("FunctionName").manual());
    ResourceType::new("AWS::Lambda::Permission", &[PERMISSION], properties)
        .prepare(shorten_function_name)
        .reconcile(|permission, declared, live| {
            // Lambda stores a bare account ID as the account's root.
            let partition = &permission.inventory.partition;
            let root = format!("arn:{partition}:iam::{}:root", declared["Principal"].text());
            if live["Principal"] == root {
                declared.put("Principal", root);
            }
        })
        .terraform(|permission| {
            let function = permission.live["FunctionName"].text();
            Ok(vec![draft("", function, permission.live)?])
        })
}

/// A function's statements that no permission resource stands for.
pub fn undeclared() -> Property {
    objects(UNDECLARED, statement())
        .keyed_by("StatementId")
        .shared_with_others(|function, item| (PERMISSION, import_id(function.physical_id, item)))
        .manual()
}

pub fn drafts_of_undeclared(function: &Source) -> Result<Vec<Draft>, Problem> {
    let statements = function.live[UNDECLARED].items().iter();
    statements
        .map(|item| draft(item["StatementId"].text(), function.physical_id, item))
        .collect()
}

fn import_id(function: &str, statement: &Value) -> String {
    format!("{function}/{}", statement["StatementId"].text())
}

fn draft(suffix: &str, function: &str, live: &Value) -> Result<Draft, Problem> {
    if let Some(part) = live["Inexpressible"].items().first() {
        let path = format!("{UNDECLARED}[{}]", live["StatementId"].text());
        let reason = format!("has {}, which Terraform cannot hold", part.text());
        return Err(Problem::new(path, reason));
    }
    // With an ARN in place of the name, the provider would replace the permission.
    let (name, qualifier) = function_and_qualifier(function);
    Ok(Draft::new(PERMISSION, suffix, import_id(function, live))
        .with("function_name", Expr::link(FUNCTION, name))
        .with("qualifier", qualifier)
        .with_all(arguments::body(&statement(), live)))
}
