//! Refuses a stack whose update would fetch a newer value through a dynamic reference.

use aws_sdk_ssm::types::{ParameterMetadata, ParameterStringFilter};
use handover_gates::{Reason, Refusal, deployed::Deployed, ssm_references::Pattern};

use crate::{
    Clients, Error,
    error::{During, refuse_any},
};

/// Only the parameters' dates are read, never their values.
pub(super) async fn check_unmoved(
    aws: &Clients,
    region: &str,
    stack: &Deployed,
) -> Result<(), Error> {
    let is_older = |parameter: &ParameterMetadata| {
        let modified = parameter.last_modified_date();
        modified.is_some_and(|time| time.as_nanos() <= stack.changed_at.as_nanosecond())
    };
    let mut refusals = Vec::new();
    for pattern in stack.unversioned_references() {
        let found = describe(aws, region, &pattern).await?;
        let what = match found.iter().find(|parameter| !is_older(parameter)) {
            Some(moved) => format!(
                "{} has changed since the last deploy",
                moved.name().unwrap_or_default()
            ),
            None if found.is_empty() => format!("{pattern} was not found"),
            None => continue,
        };
        let message = format!(
            "The SSM parameter {what}, and any update would fetch it anew. Name the deployed version in the template, as in {{{{resolve:ssm:NAME:VERSION}}}}, deploy once with Copilot, and make a new bundle."
        );
        refusals.push(Refusal::new(Reason::ParameterMoved, &stack.name, message));
    }
    refuse_any(refusals)
}

async fn describe(
    aws: &Clients,
    region: &str,
    pattern: &Pattern,
) -> Result<Vec<ParameterMetadata>, Error> {
    let filter = ParameterStringFilter::builder().key("Name");
    let filter = filter.option("BeginsWith").values(pattern.prefix()).build();
    let filter = filter.ok().filter(|_| !pattern.prefix().is_empty());
    let request = aws.ssm(region).describe_parameters().max_results(50);
    let request = request.set_parameter_filters(filter.map(|filter| vec![filter]));
    let pages = request.into_paginator().send().try_collect().await;
    let pages = pages.during("ssm:DescribeParameters", &pattern.to_string())?;
    let all = pages.into_iter().flat_map(|page| page.parameters).flatten();
    Ok(all
        .filter(|parameter| parameter.name().is_some_and(|name| pattern.matches(name)))
        .collect())
}
