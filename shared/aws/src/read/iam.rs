//! Roles and policies.

use std::collections::HashMap;

use aws_sdk_iam::types::{AttachedPermissionsBoundary, AttachedPolicy, EntityType, Role, Tag};
use percent_encoding::percent_decode_str;

use super::prelude::*;

pub const READERS: Readers = readers! {
    "AWS::IAM::Role" => role,
    "AWS::IAM::Policy" => inline_policy,
    "AWS::IAM::ManagedPolicy" => managed_policy,
};

/// IAM's largest page.
const PAGE: i32 = 1000;

/// A role with its policies, however it was read.
struct WholeRole {
    role: Role,
    boundary: Option<AttachedPermissionsBoundary>,
    tags: Vec<Tag>,
    /// Names and encoded documents.
    policies: Vec<(String, String)>,
    attached: Vec<AttachedPolicy>,
}

fn decode(document: &str) -> String {
    percent_decode_str(document)
        .decode_utf8_lossy()
        .into_owned()
}

async fn role(it: &Reading<'_>) -> Outcome {
    if it.prefers_listings {
        match it.aws.once("roles", all_roles(it)).await {
            Ok(roles) => {
                if let Some(role) = roles.get(it.id) {
                    return Ok(role.found());
                }
            }
            Err(fatal @ ReadError::Fatal(_)) => return Err(fatal),
            // A caller may be allowed to read a role, but not to list them all.
            Err(_) => {}
        }
    }
    Ok(one_role(it).await?.found())
}

async fn one_role(it: &Reading<'_>) -> Result<WholeRole, ReadError> {
    let iam = it.aws.iam();
    let names = iam.list_role_policies().role_name(it.id).into_paginator();
    let attached = iam
        .list_attached_role_policies()
        .role_name(it.id)
        .into_paginator();
    let (role, names, attached) = try_join!(
        iam.get_role().role_name(it.id).send().read(),
        names.items().send().try_collect().read(),
        attached.items().send().try_collect().read(),
    )?;
    let read = |name| {
        iam.get_role_policy()
            .role_name(it.id)
            .policy_name(name)
            .send()
            .read()
    };
    let policies = try_join_all(names.into_iter().map(read).collect::<Vec<_>>()).await?;
    let role = first(role.role)?;
    Ok(WholeRole {
        boundary: role.permissions_boundary.clone(),
        tags: role.tags().to_vec(),
        policies: policies
            .into_iter()
            .map(|p| (p.policy_name, p.policy_document))
            .collect(),
        attached,
        role,
    })
}

/// Two listings give every role whole: one has the policies, the other the description.
async fn all_roles(it: &Reading<'_>) -> Result<HashMap<String, WholeRole>, ReadError> {
    let iam = it.aws.iam();
    let details = iam
        .get_account_authorization_details()
        .filter(EntityType::Role)
        .max_items(PAGE);
    let (pages, roles) = try_join!(
        details.into_paginator().send().try_collect().read(),
        iam.list_roles()
            .max_items(PAGE)
            .into_paginator()
            .items()
            .send()
            .try_collect()
            .read(),
    )?;
    let mut roles: HashMap<_, _> = roles
        .into_iter()
        .map(|r| (r.role_name.clone(), r))
        .collect();
    let details = pages
        .into_iter()
        .flat_map(|page| page.role_detail_list.unwrap_or_default());
    let whole = details.filter_map(|detail| {
        let (name, role) = roles.remove_entry(detail.role_name()?)?;
        let policies = detail.role_policy_list.unwrap_or_default().into_iter();
        let whole = WholeRole {
            role,
            boundary: detail.permissions_boundary,
            tags: detail.tags.unwrap_or_default(),
            policies: policies
                .map(|p| p.policy_name.zip(p.policy_document))
                .collect::<Option<_>>()?,
            attached: detail.attached_managed_policies.unwrap_or_default(),
        };
        Some((name, whole))
    });
    Ok(whole.collect())
}

impl WholeRole {
    fn found(&self) -> Found {
        let mut policies: Vec<_> = self.policies.iter().collect();
        policies.sort();
        let policy = |(name, document): &(String, String)| json!({"PolicyName": name, "PolicyDocument": decode(document)});
        let mut attached: Vec<_> = self
            .attached
            .iter()
            .map(AttachedPolicy::policy_arn)
            .collect();
        attached.sort();
        let role = &self.role;
        Found::new(json!({
            "RoleName": role.role_name(),
            "Path": role.path(),
            "Description": role.description().filter(|text| !text.is_empty()),
            "MaxSessionDuration": role.max_session_duration(),
            "PermissionsBoundary": self.boundary.as_ref().and_then(|b| b.permissions_boundary_arn()),
            "AssumeRolePolicyDocument": role.assume_role_policy_document().map(decode),
            "Policies": policies.into_iter().map(policy).collect::<Value>(),
            "ManagedPolicyArns": attached,
            "Tags": pairs!(self.tags),
        }))
        .attribute("Arn", role.arn())
        .attribute("RoleId", role.role_id())
    }
}

async fn inline_policy(it: &Reading<'_>) -> Outcome {
    let name = it.text("PolicyName")?;
    let mut reads = Vec::new();
    for role in it.known("Roles")?.items() {
        let request = it
            .aws
            .iam()
            .get_role_policy()
            .role_name(role.text())
            .policy_name(name);
        reads.push(request.send().optional(&["NoSuchEntity"]));
    }
    let policies: Vec<_> = try_join_all(reads).await?.into_iter().flatten().collect();
    Ok(Found::new(json!({
        "PolicyName": name,
        "PolicyDocument": same_for_all(policies.iter().map(|p| decode(p.policy_document())))?,
        "Roles": policies.iter().map(|policy| policy.role_name()).collect::<Vec<_>>(),
    })))
}

async fn managed_policy(it: &Reading<'_>) -> Outcome {
    let iam = it.aws.iam();
    let policy = first(
        iam.get_policy()
            .policy_arn(it.id)
            .send()
            .read()
            .await?
            .policy,
    )?;
    let version = iam.get_policy_version().policy_arn(it.id);
    let version = version
        .set_version_id(policy.default_version_id.clone())
        .send()
        .read()
        .await?;
    // Other attachments belong to whoever declares the role.
    let mut roles = Vec::new();
    for role in it.known("Roles")?.items() {
        let pages = iam
            .list_attached_role_policies()
            .role_name(role.text())
            .into_paginator();
        let attached = pages
            .items()
            .send()
            .try_collect()
            .optional(&["NoSuchEntity"])
            .await?;
        if attached
            .iter()
            .flatten()
            .any(|policy| policy.policy_arn() == Some(it.id))
        {
            roles.push(role);
        }
    }
    let found = Found::new(json!({
        "ManagedPolicyName": policy.policy_name(),
        "Path": policy.path(),
        "Description": policy.description(),
        "PolicyDocument": version.policy_version().and_then(|v| v.document()).map(decode),
        "Roles": roles,
        "Tags": pairs!(policy.tags()),
    }));
    Ok(found
        .attribute("PolicyArn", it.id)
        .attribute("PolicyId", policy.policy_id()))
}
