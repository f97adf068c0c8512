//! Lambda functions, and what calls them. `GetFunction` is never used: it links to the code.

mod function;
mod permission;

use handover_catalog::values::function_and_qualifier;

use super::prelude::*;

pub const READERS: Readers = readers! {
    "AWS::Lambda::Function" => function::function,
    "AWS::Lambda::Permission" => permission::permission,
    "AWS::Lambda::EventSourceMapping" => event_source,
    "AWS::Lambda::Url" => url,
    "AWS::Lambda::Version" => version,
    "AWS::Lambda::Alias" => alias,
};

async fn tags(it: &Reading<'_>, arn: &str) -> Result<Value, ReadError> {
    let request = it.aws.lambda().list_tags().resource(arn);
    Ok(json!(request.send().read().await?.tags()))
}

/// Lambda answers with success when it cannot decrypt a part, and leaves that part out.
fn refuse_undecrypted(error: &Value, part: &str) -> Result<(), ReadError> {
    if error.is_blank() {
        return Ok(());
    }
    Err(ReadError::Denied(format!(
        "Lambda could not decrypt its {part} ({}), which takes kms:Decrypt on its key.",
        error["ErrorCode"].text()
    )))
}

async fn event_source(it: &Reading<'_>) -> Outcome {
    let request = it.aws.lambda().get_event_source_mapping().uuid(it.id);
    let arn = it.arn("lambda", &format!("event-source-mapping:{}", it.id));
    let (mapping, tags) = try_join!(request.send().json(), tags(it, &arn))?;
    refuse_undecrypted(&mapping["FilterCriteriaError"], "filters")?;
    let is_enabled = match mapping["State"].text() {
        "Enabled" | "Enabling" => true,
        "Disabled" | "Disabling" => false,
        "Deleting" => return Err(ReadError::Missing),
        state => return Err(ReadError::Failed(format!("Its state is {state}."))),
    };
    let function = mapping["FunctionArn"].text().split_once(":function:");
    let function = function.map(|(_, name)| name.to_owned());
    Ok(Found::new(mapping)
        .with("FunctionName", function)
        .with("Enabled", is_enabled)
        .with("Tags", tags)
        .attribute("Id", it.id)
        .attribute("EventSourceMappingArn", arn))
}

async fn url(it: &Reading<'_>) -> Outcome {
    let (name, qualifier) = function_and_qualifier(it.id);
    let request = it.aws.lambda().get_function_url_config();
    let request = request
        .function_name(name)
        .set_qualifier(qualifier.map(Into::into));
    let config = request.send().json().await?;
    Ok(Found::new(config.clone())
        .with("TargetFunctionArn", name)
        .with("Qualifier", qualifier)
        .attribute("FunctionArn", &config["FunctionArn"])
        .attribute("FunctionUrl", &config["FunctionUrl"]))
}

/// Of the version or alias that is being read.
async fn provisioned_concurrency(it: &Reading<'_>) -> Result<Option<Value>, ReadError> {
    let (name, qualifier) = function_and_qualifier(it.id);
    let request = it.aws.lambda().get_provisioned_concurrency_config();
    let request = request
        .function_name(name)
        .set_qualifier(qualifier.map(Into::into));
    let not_set = &["ProvisionedConcurrencyConfigNotFoundException"];
    let config = request.send().optional(not_set).await?;
    let count = config.and_then(|config| config.requested_provisioned_concurrent_executions);
    Ok(count.map(|count| json!({"ProvisionedConcurrentExecutions": count})))
}

async fn version(it: &Reading<'_>) -> Outcome {
    let (name, number) = function_and_qualifier(it.id);
    let request = it.aws.lambda().get_function_configuration();
    let request = request
        .function_name(name)
        .set_qualifier(number.map(Into::into));
    let (version, provisioned) = try_join!(request.send().read(), provisioned_concurrency(it))?;
    let found = Found::new(json!({
        "FunctionName": name,
        "Description": version.description(),
        "ProvisionedConcurrencyConfig": provisioned,
    }));
    Ok(found
        .attribute("FunctionArn", it.id)
        .attribute("Version", number))
}

async fn alias(it: &Reading<'_>) -> Outcome {
    let (function, name) = function_and_qualifier(it.id);
    let request = it.aws.lambda().get_alias().function_name(function);
    let request = request.set_name(name.map(Into::into));
    let (alias, provisioned) = try_join!(request.send().json(), provisioned_concurrency(it))?;
    let weights = alias["RoutingConfig"]["AdditionalVersionWeights"].as_object();
    let weights: Value = weights
        .into_iter()
        .flatten()
        .map(|(version, weight)| json!({"FunctionVersion": version, "FunctionWeight": weight}))
        .collect();
    Ok(Found::new(alias)
        .with("FunctionName", function)
        .with(
            "RoutingConfig",
            json!({"AdditionalVersionWeights": weights}),
        )
        .with("ProvisionedConcurrencyConfig", provisioned)
        .attribute("AliasArn", it.id))
}
