//! Parameter Store's parameters. Apps keep secrets in plain ones too, so no value is ever read.

use aws_sdk_ssm::types::{ParameterStringFilter, ResourceTypeForTagging};
use handover_template::mark;

use super::prelude::*;

pub const READERS: Readers = readers! { "AWS::SSM::Parameter" => parameter };

async fn parameter(it: &Reading<'_>) -> Outcome {
    let ssm = it.aws.ssm();
    let by_name = ParameterStringFilter::builder()
        .key("Name")
        .option("Equals");
    let by_name = by_name.values(it.id).build();
    let by_name = by_name.map_err(|error| ReadError::Failed(error.to_string()))?;
    let pages = ssm.describe_parameters().parameter_filters(by_name);
    let listed = pages.into_paginator().send();
    let parameter = first(listed.try_collect().json_items("Parameters").await?)?;
    let tags = ssm.list_tags_for_resource().resource_id(it.id);
    let tags = tags.resource_type(ResourceTypeForTagging::Parameter);
    let tags = tags.send().json().await?;

    // Copilot's stacks have a role, which CloudFormation assumes under this session name.
    let last_writer = last_segment(parameter["LastModifiedUser"].text());
    let is_as_deployed = parameter["Version"] == 1 || last_writer == "AWSCloudFormation";
    let value = match it.text("Value") {
        Ok(value) if is_as_deployed => value.to_owned(),
        _ => mark::withheld("value", &format!("the SSM parameter {}", it.id)),
    };
    let arn = format!("parameter/{}", it.id.trim_start_matches('/'));
    Ok(Found::new(parameter)
        .with("Value", value)
        .with("Tags", &tags["TagList"])
        .attribute("Value", &it.declared["Value"])
        .attribute("Arn", it.arn("ssm", &arn)))
}
