//! Log groups and resource policies.

use super::prelude::*;

pub const READERS: Readers = readers! {
    "AWS::Logs::LogGroup" => group,
    "AWS::Logs::ResourcePolicy" => resource_policy,
};

async fn group(it: &Reading<'_>) -> Outcome {
    let logs = it.aws.logs();
    let pages = logs
        .describe_log_groups()
        .log_group_name_prefix(it.id)
        .into_paginator();
    let groups = pages.send().try_collect().json_items("logGroups").await?;
    let group = first(
        groups
            .into_iter()
            .filter(|group| group["logGroupName"] == it.id),
    )?;
    let arn = it.arn("logs", &format!("log-group:{}", it.id));
    let tags = logs
        .list_tags_for_resource()
        .resource_arn(&arn)
        .send()
        .read()
        .await?;
    Ok(Found::new(group)
        .with("Tags", tags.tags())
        .attribute("Arn", arn + ":*"))
}

async fn resource_policy(it: &Reading<'_>) -> Outcome {
    let page = |token| {
        it.aws
            .logs()
            .describe_resource_policies()
            .set_next_token(token)
            .send()
            .json()
    };
    let policies = json_pages("resourcePolicies", "nextToken", page).await?;
    Ok(Found::new(first(
        policies
            .into_iter()
            .filter(|policy| policy["policyName"] == it.id),
    )?))
}
