"""API Gateway v2: every setting of a template is kept, with AWS's defaults and IDs; VPC links."""

import json
import secrets
from typing import Any

from ministack.services import apigateway
from ministack.services.cloudformation import provisioners

from emulator import wire
from emulator.kinds import Created, Fields, Function, Json, Response
from emulator.settings import REGION
from emulator.shim import amends, provisions, wraps

_links: dict[str, Json] = {}


def _record(shape_name: str, properties: Json) -> Json:
    shape = wire.model("apigatewayv2").shape_for(shape_name)
    return _with_wire_names(wire.conform(properties, shape), shape)


def _with_wire_names(value: Any, shape: Any) -> Any:
    if shape.type_name == "structure":
        members = shape.members
        return {
            members[name].serialization.get("name", name): _with_wire_names(item, members[name])
            for name, item in value.items()
        }
    if shape.type_name == "map":
        return {key: _with_wire_names(item, shape.value) for key, item in value.items()}
    return value


def _new_id() -> str:
    return secrets.token_hex(4)[:7]


@amends("AWS::ApiGatewayV2::Api")
def _complete_api(api_id: str, properties: Json, attributes: Json) -> None:
    scheme = "wss" if properties.get("ProtocolType") == "WEBSOCKET" else "https"
    attributes["ApiEndpoint"] = f"{scheme}://{api_id}.execute-api.{REGION}.amazonaws.com"
    api = apigateway._apis[api_id]
    api |= _record("Api", {"IpAddressType": "ipv4"} | properties | attributes)
    cors = api.get("corsConfiguration", {})
    for headers in cors.keys() & {"allowHeaders", "exposeHeaders"}:
        cors[headers] = [name.lower() for name in cors[headers]]


@amends("AWS::ApiGatewayV2::Stage")
def _complete_stage(name: str, properties: Json, _attributes: Json) -> None:
    stage = apigateway._stages[properties["ApiId"]][name]
    stage |= _record("Stage", properties)
    stage["defaultRouteSettings"].setdefault("detailedMetricsEnabled", False)
    if stage["autoDeploy"]:
        stage["deploymentId"] = _new_id()
    if logs := stage["accessLogSettings"]:
        logs["destinationArn"] = logs["destinationArn"].removesuffix(":*")


@provisions("AWS::ApiGatewayV2::Integration")
def _create_integration(_logical_id: str, properties: Json, _stack: str) -> Created:
    api_id, own = properties["ApiId"], {"IntegrationId": _new_id()}
    defaults = {"ConnectionType": "INTERNET", "PayloadFormatVersion": "1.0"}
    if apigateway._apis[api_id]["protocolType"] == "WEBSOCKET":
        defaults |= {"TimeoutInMillis": "29000", "PassthroughBehavior": "WHEN_NO_MATCH"}
    responses = {
        status: {each["Destination"]: each["Source"] for each in response["ResponseParameters"]}
        for status, response in properties.get("ResponseParameters", {}).items()
    }
    fields = {"TimeoutInMillis": 30000} | defaults | properties | own
    record = _record("Integration", fields | {"ResponseParameters": responses or None})
    apigateway._integrations[api_id][own["IntegrationId"]] = record
    return own["IntegrationId"], own


def _delete_route(route_id: str, properties: Json) -> None:
    apigateway._routes.get(properties["ApiId"], {}).pop(route_id, None)


@provisions("AWS::ApiGatewayV2::Route", delete=_delete_route)
def _create_route(_logical_id: str, properties: Json, _stack: str) -> Created:
    own = {"RouteId": _new_id()}
    defaults = {"AuthorizationType": "NONE", "ApiKeyRequired": False}
    record = _record("Route", defaults | properties | own)
    apigateway._routes[properties["ApiId"]][own["RouteId"]] = record
    return own["RouteId"], own


@provisions("AWS::ApiGatewayV2::Authorizer")
def _create_authorizer(_logical_id: str, properties: Json, _stack: str) -> Created:
    own = {"AuthorizerId": _new_id()}
    record = _record("Authorizer", properties | own)
    apigateway._authorizers.setdefault(properties["ApiId"], {})[own["AuthorizerId"]] = record
    return own["AuthorizerId"], own


provisioners._STACK_TAG_PROPERTY["AWS::ApiGatewayV2::VpcLink"] = ("Tags", "map")


@provisions("AWS::ApiGatewayV2::VpcLink", delete=lambda link_id, _: _links.pop(link_id, None))
def _create_link(_logical_id: str, properties: Json, _stack: str) -> Created:
    own = {"VpcLinkId": _new_id()}
    defaults = {"SecurityGroupIds": [], "VpcLinkStatus": "AVAILABLE", "VpcLinkVersion": "V2"}
    _links[own["VpcLinkId"]] = _record("VpcLink", defaults | properties | own)
    return own["VpcLinkId"], own


@wraps(apigateway, "handle_request")
async def _handle(
    original: Function, method: str, path: str, headers: Json, body: bytes, query: Fields
) -> Response:
    if not path.startswith("/v2/vpclinks/") or method not in ("GET", "PATCH"):
        return await original(method, path, headers, body, query)
    link = _links.get(path.rpartition("/")[2])
    if link is None:
        return apigateway._apigw_error("NotFoundException", "Invalid VpcLink identifier", 404)
    link |= json.loads(body or "{}")
    return apigateway._apigw_response(link)
