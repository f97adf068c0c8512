//! Roles and policies. Inline policies and attachments are Terraform resources of their own.

use super::prelude::*;

const ROLE: &str = "aws_iam_role";
const INLINE_POLICY: &str = "aws_iam_role_policy";
const ATTACHMENT: &str = "aws_iam_role_policy_attachment";

pub fn types() -> Vec<ResourceType> {
    vec![role(), inline_policy(), managed_policy()]
}

fn policy_properties() -> Vec<Property> {
    vec![
        text("PolicyName").manual(),
        policy("PolicyDocument").manual(),
    ]
}

fn inline_id(role: &str, policy: &Value) -> String {
    format!("{role}:{}", policy["PolicyName"].text())
}

fn inline_draft(suffix: &str, role: &str, policy: &Value) -> Draft {
    Draft::new(INLINE_POLICY, suffix, inline_id(role, policy))
        .with("name", &policy["PolicyName"])
        .with("role", Expr::link(ROLE, role))
        .with("policy", encoded(&policy["PolicyDocument"]))
}

fn attachment_draft(suffix: &str, role: &str, policy_arn: &str) -> Draft {
    Draft::new(ATTACHMENT, suffix, format!("{role}/{policy_arn}"))
        .with("role", Expr::link(ROLE, role))
        .with("policy_arn", policy_arn)
        .shared()
}

fn role() -> ResourceType {
    let properties = [
        text("RoleName").assigned().tf("name"),
        text("Path").default("/"),
        text("Description"),
        number("MaxSessionDuration").default(3600),
        text("PermissionsBoundary"),
        policy("AssumeRolePolicyDocument").tf("assume_role_policy"),
        objects("Policies", policy_properties())
            .keyed_by("PolicyName")
            .shared_with_others(|role, policy| (INLINE_POLICY, inline_id(role.physical_id, policy)))
            .manual(),
        texts("ManagedPolicyArns")
            .shared_with_others(|role, arn| {
                (ATTACHMENT, format!("{}/{}", role.physical_id, arn.text()))
            })
            .manual(),
        tags(),
    ];
    ResourceType::new(
        "AWS::IAM::Role",
        &[ROLE, INLINE_POLICY, ATTACHMENT],
        properties,
    )
    .known_by("name")
    .terraform(|role| {
        let name = role.physical_id;
        let policies = role.live["Policies"].items().iter().map(|policy| {
            inline_draft(
                role.without_stack_name(policy["PolicyName"].text()),
                name,
                policy,
            )
        });
        let attachments = role.live["ManagedPolicyArns"].items().iter().map(|arn| {
            attachment_draft(
                role.without_stack_name(last_segment(arn.text())),
                name,
                arn.text(),
            )
        });
        Ok([role.draft()]
            .into_iter()
            .chain(policies)
            .chain(attachments)
            .collect())
    })
}

fn inline_policy() -> ResourceType {
    let mut properties = policy_properties();
    properties.push(texts("Roles").manual());
    ResourceType::new("AWS::IAM::Policy", &[INLINE_POLICY], properties).terraform(|policy| {
        let draft = |(suffix, role)| inline_draft(suffix, role, policy.live);
        Ok(policy.one_for_each("Roles").map(draft).collect())
    })
}

fn managed_policy() -> ResourceType {
    let properties = [
        text("ManagedPolicyName").assigned().tf("name"),
        text("Path").default("/"),
        text("Description"),
        policy("PolicyDocument").tf("policy"),
        texts("Roles").manual(),
        tags(),
    ];
    ResourceType::new(
        "AWS::IAM::ManagedPolicy",
        &["aws_iam_policy", ATTACHMENT],
        properties,
    )
    .known_by("arn")
    .terraform(|policy| {
        let attach = |(suffix, role)| attachment_draft(suffix, role, policy.physical_id);
        Ok([policy.draft()]
            .into_iter()
            .chain(policy.one_for_each("Roles").map(attach))
            .collect())
    })
}
