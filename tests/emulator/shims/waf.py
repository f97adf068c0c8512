"""WAF: a web ACL as the API returns it, and the IP sets, associations and logging of stacks."""

import base64
import json
from typing import Any

from ministack.core.responses import json_response
from ministack.services import waf

from emulator import wire
from emulator.kinds import Created, Fields, Function, Json, Response
from emulator.shim import amends, aws, call, generated_name, provisions, wraps

_DEFAULTS: Json = {
    "RateBasedStatement": {"EvaluationWindowSec": 300},
    "SqliMatchStatement": {"SensitivityLevel": "LOW"},
    "Body": {"OversizeHandling": "CONTINUE"},
    "JsonBody": {"OversizeHandling": "CONTINUE"},
    "AWSManagedRulesBotControlRuleSet": {"EnableMachineLearning": True},
}
_ON_EVERY_ACL = {"OnSourceDDoSProtectionConfig": {"ALBLowReputationMode": "ACTIVE_UNDER_DDOS"}}

_logging: dict[str, Json] = {}  # by the web ACL's ARN


def _as_stored(node: Any, name: str = "") -> Any:
    """With defaults, names in lower case, and search strings encoded as on the wire."""
    if isinstance(node, list):
        return [_as_stored(item) for item in node]
    if not isinstance(node, dict):
        return node
    stored = _DEFAULTS.get(name, {}) | {key: _as_stored(item, key) for key, item in node.items()}
    if name in ("SingleHeader", "SingleQueryArgument"):
        stored["Name"] = stored["Name"].lower()
    if "SearchString" in stored:
        stored["SearchString"] = base64.b64encode(str(stored["SearchString"]).encode()).decode()
    if "SearchStringBase64" in stored:
        stored["SearchString"] = stored.pop("SearchStringBase64")
    return stored


def _shaped(shape: str, properties: Json) -> Json:
    return wire.conform(_as_stored(properties), wire.model("wafv2").shape_for(shape))


@amends("AWS::WAFv2::WebACL", tagged=True)
def _complete_acl(physical_id: str, properties: Json, _attributes: Json) -> None:
    _, identifier, scope = physical_id.split("|")
    waf.web_acl_record(identifier, scope).update(_ON_EVERY_ACL | _shaped("WebACL", properties))


def _delete_ip_set(physical_id: str, _properties: Json) -> None:
    key = dict(zip(("Name", "Id", "Scope"), physical_id.split("|"), strict=True))
    aws["wafv2"].delete_ip_set(**key, LockToken=aws["wafv2"].get_ip_set(**key)["LockToken"])


@provisions("AWS::WAFv2::IPSet", tagged=True, delete=_delete_ip_set)
def _create_ip_set(logical_id: str, properties: Json, stack: str) -> Created:
    name = properties.get("Name") or generated_name(stack, logical_id)
    made = call("wafv2", "CreateIPSet", properties, Name=name)["Summary"]
    return f"{name}|{made['Id']}|{properties['Scope']}", {"Arn": made["ARN"], "Id": made["Id"]}


def _disassociate(_physical_id: str, properties: Json) -> None:
    call("wafv2", "DisassociateWebACL", properties)


@provisions("AWS::WAFv2::WebACLAssociation", delete=_disassociate)
def _associate(_logical_id: str, properties: Json, _stack: str) -> Created:
    call("wafv2", "AssociateWebACL", properties)
    return f"{properties['ResourceArn']}|{properties['WebACLArn']}", {}


@wraps(waf, "_get_web_acl_for_resource")
def _get_acl_for_resource(original: Function, request: Json) -> Response:
    """A resource without a web ACL is no error."""
    return original(request) if request["ResourceArn"] in waf._associations else json_response({})


def _put_logging(configuration: Json) -> None:
    fixed = {"ManagedByFirewallManager": False, "LogType": "WAF_LOGS", "LogScope": "CUSTOMER"}
    _logging[configuration["ResourceArn"]] = fixed | _shaped("LoggingConfiguration", configuration)


@provisions("AWS::WAFv2::LoggingConfiguration", delete=lambda arn, _: _logging.pop(arn, None))
def _create_logging(_logical_id: str, properties: Json, _stack: str) -> Created:
    _put_logging(properties)
    return properties["ResourceArn"], {}


@wraps(waf, "handle_request")
async def _handle(
    original: Function, method: str, path: str, headers: Json, body: bytes, query: Fields
) -> Response:
    operation = headers.get("x-amz-target", "").rpartition(".")[2]
    if operation not in ("GetLoggingConfiguration", "PutLoggingConfiguration"):
        return await original(method, path, headers, body, query)
    request = json.loads(body)
    if given := request.get("LoggingConfiguration"):
        _put_logging(given)
    if found := _logging.get((given or request)["ResourceArn"]):
        return json_response({"LoggingConfiguration": found})
    return waf._waf_err("WAFNonexistentItemException", "The web ACL has no logging.")
