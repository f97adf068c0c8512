//! API Gateway's HTTP and WebSocket APIs.

use super::prelude::*;

pub const READERS: Readers = readers! {
    "AWS::ApiGatewayV2::Api" => api,
    "AWS::ApiGatewayV2::Authorizer" => authorizer,
    "AWS::ApiGatewayV2::Integration" => integration,
    "AWS::ApiGatewayV2::Route" => route,
    "AWS::ApiGatewayV2::Stage" => stage,
    "AWS::ApiGatewayV2::VpcLink" => vpc_link,
};

/// The API's ID, and the part's own, which its physical ID may join to the API's by `|`.
fn api_and_part<'a>(it: &'a Reading) -> Result<(&'a str, &'a str), ReadError> {
    let api = it.text("ApiId")?;
    Ok((api, it.id.split('|').find(|id| *id != api).unwrap_or(it.id)))
}

async fn api(it: &Reading<'_>) -> Outcome {
    let api = it
        .aws
        .api_gateway()
        .get_api()
        .api_id(it.id)
        .send()
        .json()
        .await?;
    let endpoint = api["apiEndpoint"].clone();
    Ok(Found::new(api)
        .attribute("ApiId", it.id)
        .attribute("ApiEndpoint", endpoint)
        .attribute("ExecuteApiArn", it.arn("execute-api", it.id)))
}

async fn vpc_link(it: &Reading<'_>) -> Outcome {
    let request = it.aws.api_gateway().get_vpc_link().vpc_link_id(it.id);
    Ok(Found::new(request.send().json().await?).attribute("VpcLinkId", it.id))
}

async fn stage(it: &Reading<'_>) -> Outcome {
    let (api, name) = api_and_part(it)?;
    let request = it
        .aws
        .api_gateway()
        .get_stage()
        .api_id(api)
        .stage_name(name);
    let mut stage = request.send().json().await?;
    // Such a stage gets a new deployment with each change to the API.
    if stage["autoDeploy"] == true {
        stage.pull("deploymentId");
    }
    Ok(Found::new(stage).with("ApiId", api))
}

async fn integration(it: &Reading<'_>) -> Outcome {
    let (api, id) = api_and_part(it)?;
    let request = it
        .aws
        .api_gateway()
        .get_integration()
        .api_id(api)
        .integration_id(id);
    let mut integration = request.send().json().await?;
    let by_status = integration.pull("responseParameters");
    let responses = by_status.as_object().into_iter().flatten();
    let responses: Value = responses
        .filter(|(_, mappings)| !mappings.is_blank())
        .map(|(status, mappings)| json!({"StatusCode": status, "Mappings": mappings}))
        .collect();
    Ok(Found::new(integration)
        .with("ApiId", api)
        .with("ResponseParameters", responses)
        .attribute("IntegrationId", id))
}

async fn route(it: &Reading<'_>) -> Outcome {
    let (api, id) = api_and_part(it)?;
    let request = it.aws.api_gateway().get_route().api_id(api).route_id(id);
    let route = request.send().json().await?;
    Ok(Found::new(route)
        .with("ApiId", api)
        .attribute("RouteId", id))
}

async fn authorizer(it: &Reading<'_>) -> Outcome {
    let (api, id) = api_and_part(it)?;
    let request = it
        .aws
        .api_gateway()
        .get_authorizer()
        .api_id(api)
        .authorizer_id(id);
    let authorizer = request.send().json().await?;
    Ok(Found::new(authorizer)
        .with("ApiId", api)
        .attribute("AuthorizerId", id))
}
