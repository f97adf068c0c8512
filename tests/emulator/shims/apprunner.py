"""App Runner, which ministack lacks. Stacks make and delete its resources; the API reads them."""

import time
import uuid
from typing import Any

from emulator import wire
from emulator.kinds import Created, Json
from emulator.settings import ACCOUNT, REGION
from emulator.shim import ApiError, generated_name, json_services, provisions

_PREFIX = f"arn:aws:apprunner:{REGION}:{ACCOUNT}"
_DEFAULT_SCALING = f"{_PREFIX}:autoscalingconfiguration/DefaultConfiguration/1/{1:032}"
_DEFAULT_HEALTH_CHECK = {
    "Protocol": "TCP",
    "Path": "/",
    "Interval": 5,
    "Timeout": 2,
    "HealthyThreshold": 1,
    "UnhealthyThreshold": 5,
}
_DEFAULT_NETWORK = {
    "EgressConfiguration": {"EgressType": "DEFAULT"},
    "IngressConfiguration": {"IsPubliclyAccessible": True},
    "IpAddressType": "IPV4",
}

_records: dict[str, Json] = {}  # by ARN


def _store(shape: str, arn: str, fields: Json) -> Json:
    record = wire.conform(fields, wire.model("apprunner").shape_for(shape))
    _records[arn] = record | {f"{shape}Arn": arn, "CreatedAt": time.time(), "Tags": fields["Tags"]}
    return _records[arn]


def _delete(arn: str, _properties: Json) -> None:
    del _records[arn]


@provisions("AWS::AppRunner::VpcConnector", tagged=True, delete=_delete)
def _create_connector(logical_id: str, properties: Json, stack: str) -> Created:
    name = properties.get("VpcConnectorName") or generated_name(stack, logical_id, 40)
    arn = f"{_PREFIX}:vpcconnector/{name}/1/{uuid.uuid4().hex}"
    fields = {"VpcConnectorName": name, "VpcConnectorRevision": 1, "Status": "ACTIVE"}
    return arn, _store("VpcConnector", arn, properties | fields)


@provisions("AWS::AppRunner::Service", tagged=True, delete=_delete)
def _create_service(_logical_id: str, properties: Json, _stack: str) -> Created:
    identifier = uuid.uuid4().hex
    arn = f"{_PREFIX}:service/{properties['ServiceName']}/{identifier}"
    scaling = properties.get("AutoScalingConfigurationArn", _DEFAULT_SCALING)
    fields = {
        "ServiceId": identifier,
        "ServiceUrl": f"{identifier[:10]}.{REGION}.awsapprunner.com",
        "Status": "RUNNING",
        "UpdatedAt": time.time(),
        "SourceConfiguration": _with_maps(properties["SourceConfiguration"]),
        "AutoScalingConfigurationSummary": {"AutoScalingConfigurationArn": scaling},
        "HealthCheckConfiguration": _DEFAULT_HEALTH_CHECK
        | properties.get("HealthCheckConfiguration", {}),
        "NetworkConfiguration": _DEFAULT_NETWORK | properties.get("NetworkConfiguration", {}),
    }
    return arn, _store("Service", arn, properties | fields)


@provisions("AWS::AppRunner::VpcIngressConnection", tagged=True, delete=_delete)
def _create_ingress(logical_id: str, properties: Json, stack: str) -> Created:
    name = properties.get("VpcIngressConnectionName") or generated_name(stack, logical_id, 40)
    identifier = uuid.uuid4().hex
    arn = f"{_PREFIX}:vpcingressconnection/{name}/{identifier}"
    fields = {
        "VpcIngressConnectionName": name,
        "Status": "AVAILABLE",
        "AccountId": ACCOUNT,
        "DomainName": f"{identifier[:10]}.{REGION}.awsapprunner.com",
    }
    return arn, _store("VpcIngressConnection", arn, properties | fields)


def _with_maps(node: Any) -> Any:
    """CloudFormation lists variables and secrets as Name/Value pairs; the API has maps."""
    if isinstance(node, list):
        return {pair["Name"]: pair["Value"] for pair in node}
    if isinstance(node, dict):
        return {key: _with_maps(value) for key, value in node.items()}
    return node


def _find(arn: str) -> Json:
    if arn not in _records:
        raise ApiError("ResourceNotFoundException", f"{arn} does not exist")
    return _records[arn]


def _all(kind: str) -> list[Json]:
    return [record for arn, record in _records.items() if f":{kind.lower()}/" in arn]


json_services["AppRunner"] = {
    "DescribeService": lambda r: {"Service": _find(r["ServiceArn"])},
    "DescribeVpcConnector": lambda r: {"VpcConnector": _find(r["VpcConnectorArn"])},
    "DescribeVpcIngressConnection": lambda r: {
        "VpcIngressConnection": _find(r["VpcIngressConnectionArn"])
    },
    "DescribeCustomDomains": lambda r: {
        "ServiceArn": r["ServiceArn"],
        "DNSTarget": _find(r["ServiceArn"])["ServiceUrl"],
        "CustomDomains": [],
    },
    "ListServices": lambda _: {"ServiceSummaryList": _all("Service")},
    "ListVpcConnectors": lambda _: {"VpcConnectors": _all("VpcConnector")},
    "ListTagsForResource": lambda r: {"Tags": _find(r["ResourceArn"])["Tags"]},
}
