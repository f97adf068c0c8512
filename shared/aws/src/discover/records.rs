//! Copilot's records in Parameter Store. Secrets live under another path, which is never read.

use std::collections::BTreeMap;

use handover_model::Cleanup;
use serde_json::Value;

use crate::{Aws, call::Call, error::ReadError};

pub const APPS: &str = "/copilot/applications";

pub fn environments_path(app: &str) -> String {
    format!("{APPS}/{app}/environments")
}

pub fn workloads_path(app: &str) -> String {
    format!("{APPS}/{app}/components")
}

/// The records directly under a path, by the last part of their names.
pub async fn under(aws: &Aws, path: &str) -> Result<BTreeMap<String, Value>, ReadError> {
    let pages = aws
        .ssm()
        .get_parameters_by_path()
        .path(format!("{path}/"))
        .into_paginator();
    let pages = pages.send().try_collect().read().await?;
    let parameters = pages.iter().flat_map(|page| page.parameters());
    let records = parameters.filter_map(|parameter| {
        let name = parameter.name()?.rsplit('/').next()?;
        Some((
            name.into(),
            serde_json::from_str(parameter.value()?).unwrap_or_default(),
        ))
    });
    Ok(records.collect())
}

pub fn for_cleanup(aws: &Aws, name: String) -> Cleanup {
    Cleanup {
        type_name: "AWS::SSM::Parameter".into(),
        id: name,
        region: aws.region().into(),
    }
}
