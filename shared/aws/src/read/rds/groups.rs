//! Subnet groups and parameter groups.

use aws_sdk_rds::types::Parameter;
use futures::future::BoxFuture;

use super::{prelude::*, sorted, tagged};

const SET_BY_USER: &str = "user";

pub async fn subnet_group(it: &Reading<'_>) -> Outcome {
    let request = it.aws.rds().describe_db_subnet_groups();
    let reply = request.db_subnet_group_name(it.id).send().read().await?;
    let group = first(reply.db_subnet_groups())?;
    let subnets = group.subnets().iter();
    let properties = json!({
        "DBSubnetGroupName": group.db_subnet_group_name(),
        "DBSubnetGroupDescription": group.db_subnet_group_description(),
        "SubnetIds": sorted(subnets.filter_map(|subnet| subnet.subnet_identifier())),
    });
    let arn = group.db_subnet_group_arn();
    let found = tagged(it, properties, "DBSubnetGroupArn", arn).await?;
    Ok(found.attribute("Name", group.db_subnet_group_name()))
}

pub async fn parameter_group(it: &Reading<'_>) -> Outcome {
    let rds = it.aws.rds();
    let request = rds.describe_db_parameter_groups();
    let reply = request.db_parameter_group_name(it.id).send().read().await?;
    let group = first(reply.db_parameter_groups())?;
    let list = |source| {
        let request = rds.describe_db_parameters().set_source(source);
        let pages = request.db_parameter_group_name(it.id).into_paginator();
        pages.items().send().try_collect().read()
    };
    let (name, arn) = (
        group.db_parameter_group_name(),
        group.db_parameter_group_arn(),
    );
    let found = tagged(it, parameters(it, list).await?, "DBParameterGroupArn", arn).await?;
    Ok(found
        .with("DBParameterGroupName", name)
        .with("Description", group.description())
        .with("Family", group.db_parameter_group_family())
        .attribute("Name", name))
}

pub async fn cluster_parameter_group(it: &Reading<'_>) -> Outcome {
    let rds = it.aws.rds();
    let request = rds.describe_db_cluster_parameter_groups();
    let request = request.db_cluster_parameter_group_name(it.id);
    let reply = request.send().read().await?;
    let group = first(reply.db_cluster_parameter_groups())?;
    let list = |source| {
        let request = rds.describe_db_cluster_parameters().set_source(source);
        let request = request.db_cluster_parameter_group_name(it.id);
        request.into_paginator().items().send().try_collect().read()
    };
    let (name, arn) = (
        group.db_cluster_parameter_group_name(),
        group.db_cluster_parameter_group_arn(),
    );
    let properties = parameters(it, list).await?;
    let found = tagged(it, properties, "DBClusterParameterGroupArn", arn).await?;
    Ok(found
        .with("DBClusterParameterGroupName", name)
        .with("Description", group.description())
        .with("Family", group.db_parameter_group_family())
        .attribute("Name", name))
}

/// The parameters that the user set, and those that the template names. `list` takes a source.
async fn parameters<'a>(
    it: &Reading<'_>,
    list: impl Fn(Option<String>) -> BoxFuture<'a, Result<Vec<Parameter>, ReadError>>,
) -> Result<Value, ReadError> {
    let declared = it.declared["Parameters"].as_object().into_iter().flatten();
    let declared: Vec<_> = declared.map(|(name, _)| name.as_str()).collect();
    let is_called = |parameter: &Parameter, name: &str| {
        let own = parameter.parameter_name();
        own.is_some_and(|own| own.eq_ignore_ascii_case(name))
    };
    let mut listed = list(Some(SET_BY_USER.into())).await?;
    let is_listed = |name: &&str| listed.iter().any(|each| is_called(each, name));
    // RDS does not count a parameter as the user's if its value is the default.
    if !declared.iter().all(is_listed) {
        listed = list(None).await?;
    }
    let (mut values, mut methods) = (json!({}), json!({}));
    for parameter in &listed {
        let (Some(name), Some(value)) = (parameter.parameter_name(), parameter.parameter_value())
        else {
            continue;
        };
        let as_declared = declared.iter().find(|name| is_called(parameter, name));
        let name = as_declared.copied().unwrap_or(name);
        if parameter.source() == Some(SET_BY_USER) {
            let method = parameter.apply_method().map(|method| method.as_str());
            methods.put(name, method.unwrap_or("immediate"));
        } else if as_declared.is_none() {
            continue;
        }
        values.put(name, value);
    }
    Ok(json!({"Parameters": values, "ApplyMethods": methods}))
}
