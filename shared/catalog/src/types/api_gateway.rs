//! API Gateway's HTTP and WebSocket APIs.

use super::prelude::*;

const API: &str = "aws_apigatewayv2_api";
const AUTHORIZER: &str = "aws_apigatewayv2_authorizer";
const INTEGRATION: &str = "aws_apigatewayv2_integration";
const VPC_LINK: &str = "aws_apigatewayv2_vpc_link";

pub fn types() -> Vec<ResourceType> {
    vec![
        api(),
        vpc_link(),
        stage(),
        integration(),
        route(),
        authorizer(),
    ]
}

/// `Body` and `Target` are left out: they make routes that no resource of the stack stands for.
fn api() -> ResourceType {
    let cors = [
        flag("AllowCredentials"),
        texts("AllowHeaders").any_case(),
        texts("AllowMethods").any_case(),
        texts("AllowOrigins").any_case(),
        texts("ExposeHeaders").any_case(),
        number("MaxAge").default(0),
    ];
    let properties = [
        text("Name"),
        text("Description"),
        text("Version"),
        text("ProtocolType"),
        text("IpAddressType").default("ipv4"),
        text("RouteSelectionExpression").default("$request.method $request.path"),
        text("ApiKeySelectionExpression").default("$request.header.x-api-key"),
        flag("DisableExecuteApiEndpoint"),
        flag("DisableSchemaValidation").default_only(),
        template_only("FailOnWarnings"),
        object("CorsConfiguration", cors),
        tags(),
    ];
    ResourceType::new("AWS::ApiGatewayV2::Api", &[API], properties)
        .known_by("id")
        .irreplaceable()
        .terraform(|api| {
            let draft = api
                .draft()
                .expose("api_endpoint", api.attribute("ApiEndpoint"))
                .expose("execution_arn", api.attribute("ExecuteApiArn"));
            Ok(vec![draft])
        })
}

fn vpc_link() -> ResourceType {
    let properties = [
        text("Name"),
        texts("SubnetIds"),
        texts("SecurityGroupIds").always_written(),
        tags(),
    ];
    ResourceType::new("AWS::ApiGatewayV2::VpcLink", &[VPC_LINK], properties).known_by("id")
}

fn api_id() -> Property {
    text("ApiId").names(API)
}

/// A part of an API, which is imported by the API's ID and its own.
fn part(source: &Source, own_id: &str) -> Draft {
    source
        .draft()
        .id(format!("{}/{own_id}", source.live["ApiId"].text()))
}

/// For a property whose default depends on the kind of API or integration.
fn allow_defaults(declared: &Value, live: &mut Value, property: &str, defaults: &[Value]) {
    if declared[property].is_blank() && defaults.contains(&live[property]) {
        live.pull(property);
    }
}

fn stage() -> ResourceType {
    let settings = vec![
        flag("DataTraceEnabled"),
        flag("DetailedMetricsEnabled"),
        text("LoggingLevel").default("OFF"),
        number("ThrottlingBurstLimit"),
        number("ThrottlingRateLimit"),
    ];
    let of_one_route = [vec![text("RouteKey")], settings.clone()].concat();
    let properties = [
        api_id(),
        text("StageName").tf("name"),
        text("Description"),
        flag("AutoDeploy"),
        text("DeploymentId").assigned(),
        text("ClientCertificateId"),
        map("StageVariables").redacted(),
        object(
            "AccessLogSettings",
            [text("DestinationArn"), text("Format")],
        ),
        object("DefaultRouteSettings", settings),
        objects("RouteSettings", of_one_route).mapped_by("RouteKey"),
        tags(),
    ];
    ResourceType::new(
        "AWS::ApiGatewayV2::Stage",
        &["aws_apigatewayv2_stage"],
        properties,
    )
    .reconcile(|_, declared, live| {
        // A log group's ARN is accepted with or without `:*`.
        for logs in [declared, live].map(|side| side.get_mut("AccessLogSettings")) {
            let Some(logs) = logs else { continue };
            let arn = logs["DestinationArn"]
                .text()
                .trim_end_matches(":*")
                .to_owned();
            logs.put("DestinationArn", arn);
        }
    })
    .terraform(|stage| Ok(vec![part(stage, stage.live["StageName"].text())]))
}

fn integration() -> ResourceType {
    let responses = [text("StatusCode"), map("Mappings").redacted()];
    let properties = [
        api_id(),
        text("Description"),
        text("IntegrationType"),
        text("IntegrationSubtype"),
        text("IntegrationMethod").any_case(),
        text("IntegrationUri"),
        text("ConnectionType").default("INTERNET"),
        text("ConnectionId").names(VPC_LINK),
        text("CredentialsArn"),
        text("ContentHandlingStrategy"),
        text("PassthroughBehavior").default("WHEN_NO_MATCH"),
        text("PayloadFormatVersion").default("1.0"),
        text("TemplateSelectionExpression"),
        number("TimeoutInMillis").tf("timeout_milliseconds"),
        map("RequestParameters").redacted(),
        map("RequestTemplates").redacted(),
        objects("ResponseParameters", responses).mapped_by("StatusCode"),
        object("TlsConfig", [text("ServerNameToVerify")]),
    ];
    ResourceType::new("AWS::ApiGatewayV2::Integration", &[INTEGRATION], properties)
        .prepare(|integration| {
            let by_status = integration
                .get_mut("ResponseParameters")
                .and_then(Value::as_object_mut);
            for response in by_status.into_iter().flat_map(|map| map.values_mut()) {
                let pair =
                    |item: &Value| json!({"Key": item["Destination"], "Value": item["Source"]});
                let mappings: Value = response
                    .pull("ResponseParameters")
                    .items()
                    .iter()
                    .map(pair)
                    .collect();
                response.put("Mappings", mappings);
            }
            Ok(())
        })
        .reconcile(|_, declared, live| {
            allow_defaults(
                declared,
                live,
                "TimeoutInMillis",
                &[29_000.into(), 30_000.into()],
            );
            if live["IntegrationType"] == "AWS_PROXY" {
                // A function is always invoked with POST, whatever the template says.
                declared.pull("IntegrationMethod");
                live.pull("IntegrationMethod");
            }
        })
        .terraform(|integration| {
            let id = integration.attribute("IntegrationId");
            Ok(vec![part(integration, id).expose("id", id)])
        })
}

fn route() -> ResourceType {
    let parameter = [
        text("RequestParameterKey"),
        flag("Required").always_written(),
    ];
    let properties = [
        api_id(),
        text("RouteKey"),
        text("Target"),
        text("OperationName"),
        text("AuthorizationType").default("NONE"),
        text("AuthorizerId").names(AUTHORIZER),
        texts("AuthorizationScopes"),
        flag("ApiKeyRequired"),
        text("ModelSelectionExpression"),
        text("RouteResponseSelectionExpression"),
        map("RequestModels"),
        objects("RequestParameters", parameter)
            .mapped_by("RequestParameterKey")
            .tf("request_parameter"),
    ];
    ResourceType::new(
        "AWS::ApiGatewayV2::Route",
        &["aws_apigatewayv2_route"],
        properties,
    )
    .terraform(|route| {
        let mut draft = part(route, route.attribute("RouteId"));
        if let Some(id) = route.live["Target"].text().strip_prefix("integrations/") {
            let target = vec!["integrations/".into(), Expr::link(INTEGRATION, id)];
            draft.body.set("target", Expr::Joined(target));
        }
        Ok(vec![draft])
    })
}

fn authorizer() -> ResourceType {
    const CACHE: &str = "AuthorizerResultTtlInSeconds";
    let properties = [
        api_id(),
        text("Name"),
        text("AuthorizerType"),
        text("AuthorizerUri"),
        text("AuthorizerCredentialsArn"),
        text("AuthorizerPayloadFormatVersion"),
        number(CACHE),
        flag("EnableSimpleResponses"),
        texts("IdentitySource").tf("identity_sources"),
        text("IdentityValidationExpression").default_only(),
        object("JwtConfiguration", [texts("Audience"), text("Issuer")]),
    ];
    ResourceType::new("AWS::ApiGatewayV2::Authorizer", &[AUTHORIZER], properties)
        .reconcile(|_, declared, live| {
            allow_defaults(declared, live, CACHE, &[0.into(), 300.into()])
        })
        .terraform(|authorizer| {
            let id = authorizer.attribute("AuthorizerId");
            Ok(vec![part(authorizer, id).expose("id", id)])
        })
}
