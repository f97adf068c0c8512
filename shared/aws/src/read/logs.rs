//! Log groups, their filters, and resource policies.

use super::prelude::*;

pub const READERS: Readers = readers! {
    "AWS::Logs::LogGroup" => group,
    "AWS::Logs::ResourcePolicy" => resource_policy,
    "AWS::Logs::MetricFilter" => metric_filter,
    "AWS::Logs::SubscriptionFilter" => subscription_filter,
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

/// The physical ID is the filter's name, which may be joined to its group's by `|`.
fn group_and_name<'a>(it: &'a Reading) -> Result<(&'a str, &'a str), ReadError> {
    let group = it.text("LogGroupName")?;
    let after = it
        .id
        .strip_prefix(group)
        .and_then(|rest| rest.strip_prefix('|'));
    let before = it
        .id
        .strip_suffix(group)
        .and_then(|rest| rest.strip_suffix('|'));
    let name = after
        .or(before)
        .filter(|_| it.declared["FilterName"] != it.id);
    Ok((group, name.unwrap_or(it.id)))
}

fn filter_called(name: &str, filters: Vec<Value>) -> Outcome {
    let called = filters
        .into_iter()
        .filter(|filter| filter["filterName"] == name);
    Ok(Found::new(first(called)?))
}

async fn metric_filter(it: &Reading<'_>) -> Outcome {
    let (group, name) = group_and_name(it)?;
    let request = it
        .aws
        .logs()
        .describe_metric_filters()
        .log_group_name(group);
    let pages = request.filter_name_prefix(name).into_paginator().send();
    filter_called(name, pages.try_collect().json_items("metricFilters").await?)
}

async fn subscription_filter(it: &Reading<'_>) -> Outcome {
    let (group, name) = group_and_name(it)?;
    let request = it
        .aws
        .logs()
        .describe_subscription_filters()
        .log_group_name(group);
    let pages = request.filter_name_prefix(name).into_paginator().send();
    filter_called(
        name,
        pages
            .try_collect()
            .json_items("subscriptionFilters")
            .await?,
    )
}
