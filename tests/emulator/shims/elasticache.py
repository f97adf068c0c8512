"""ElastiCache's caches and groups, of whose settings ministack keeps and returns too few.

Stacks make and delete them. The API reads them, and modifies them at once or leaves it pending.
Users and user groups stay ministack's.
"""

import time
from typing import Any
from urllib.parse import parse_qs

from ministack.services import elasticache
from ministack.services.cloudformation import provisioners

from emulator import wire
from emulator.aws import text
from emulator.kinds import Created, Decorator, Fields, Function, Json, Response
from emulator.settings import ACCOUNT, REGION
from emulator.shim import ApiError, generated_name, provisions, query_action, wraps

_HOST = "abc123.usw2.cache.amazonaws.com"
_LATEST = {"redis": "7.1", "valkey": "8.0", "memcached": "1.6.22"}
_PATCHED = {"6.x": "6.2.6", "6.2": "6.2.6", "6.0": "6.0.5", "7.0": "7.0.7", "7.2": "7.2.6"}
_PARAMETER_DEFAULTS = {"maxmemory-policy": "volatile-lru", "timeout": "0", "cluster-enabled": "no"}
_SNAPSHOTS = {"SnapshotRetentionLimit": 0, "SnapshotWindow": "09:00-10:00"}
_ARN_PARTS = {
    "CacheCluster": "cluster",
    "CacheParameterGroup": "parametergroup",
    "CacheSubnetGroup": "subnetgroup",
    "ReplicationGroup": "replicationgroup",
    "ServerlessCache": "serverlesscache",
}

_actions: Json = {}
_records: dict[str, Json] = {}  # by ARN, in the shape of the API's answers


@wraps(elasticache, "handle_request")
async def _handle(
    original: Function, method: str, path: str, headers: Json, body: bytes, query: Fields
) -> Response:
    fields = parse_qs(body.decode(), keep_blank_values=True)
    if action := _actions.get(fields.get("Action", [""])[0]):
        return action(fields)
    return await original(method, path, headers, body, query)


def _action(operation: str) -> Decorator:
    return query_action("elasticache", _actions, operation)


def _arn(shape: str, name: str) -> str:
    return f"arn:aws:elasticache:{REGION}:{ACCOUNT}:{_ARN_PARTS[shape]}:{name.lower()}"


def _find(shape: str, name: str) -> Json:
    if _arn(shape, name) not in _records:
        fault = "" if shape in ("CacheCluster", "CacheParameterGroup") else "Fault"
        raise ApiError(f"{shape}NotFound{fault}", f"{name} not found.", 404)
    return _records[_arn(shape, name)]


def _store(shape: str, name: str, fields: Json) -> Json:
    record = wire.conform(fields, wire.model("elasticache").shape_for(shape))
    arn = _arn(shape, name)
    _records[arn] = record | {"ARN": arn, "Tags": fields.get("Tags", [])}
    return _records[arn]


def _provisions(resource_type: str, shape: str) -> Decorator:
    def delete(name: str, _properties: Json) -> None:
        for member in _records.pop(_arn(shape, name)).get("MemberClusters", []):
            del _records[_arn("CacheCluster", member)]

    provisioners._RESOURCE_HANDLERS.pop(f"AWS::ElastiCache::{resource_type}", None)
    return provisions(f"AWS::ElastiCache::{resource_type}", tagged=True, delete=delete)


def _name(given: str | None, stack: str, logical_id: str, limit: int = 36) -> str:
    return (given or generated_name(stack, logical_id, limit)).lower()


def _is_on(properties: Json, name: str, default: bool = False) -> bool:
    return text(properties.get(name, default)).lower() == "true"


def _endpoint_attributes(endpoints: Json) -> Json:
    return {
        f"{name}.{part}": str(value)
        for name, endpoint in endpoints.items()
        for part, value in (endpoint or {}).items()
    }


@_provisions("SubnetGroup", "CacheSubnetGroup")
def _create_subnet_group(logical_id: str, properties: Json, stack: str) -> Created:
    name = _name(properties.get("CacheSubnetGroupName"), stack, logical_id, 255)
    fields = {
        "CacheSubnetGroupName": name,
        "CacheSubnetGroupDescription": properties["Description"],
        "Subnets": [{"SubnetIdentifier": subnet} for subnet in properties["SubnetIds"]],
    }
    _store("CacheSubnetGroup", name, properties | fields)
    return name, {}


@_provisions("ParameterGroup", "CacheParameterGroup")
def _create_parameter_group(logical_id: str, properties: Json, stack: str) -> Created:
    name = _name(None, stack, logical_id, 255)
    group = _store("CacheParameterGroup", name, properties | {"CacheParameterGroupName": name})
    group["Values"] = {key: text(v) for key, v in (properties.get("Properties") or {}).items()}
    return name, {"CacheParameterGroupName": name}


@_provisions("ServerlessCache", "ServerlessCache")
def _create_serverless_cache(_logical_id: str, properties: Json, _stack: str) -> Created:
    name = properties["ServerlessCacheName"].lower()
    major = str(properties.get("MajorEngineVersion", _LATEST[properties["Engine"]][0]))
    address = f"{name}-{_HOST}"
    endpoints = {
        "Endpoint": {"Address": address, "Port": 6379},
        "ReaderEndpoint": {"Address": address, "Port": 6380},
    }
    defaults = {"Description": " ", "SnapshotRetentionLimit": 0, "DailySnapshotTime": "09:00"}
    fields = {
        "ServerlessCacheName": name,
        "Status": "available",
        "CreateTime": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "MajorEngineVersion": major,
        "FullEngineVersion": f"{major}.1",
    }
    cache = _store("ServerlessCache", name, defaults | properties | endpoints | fields)
    return name, {"ARN": cache["ARN"]} | _endpoint_attributes(endpoints)


def _node_settings(properties: Json) -> Json:
    """A request's settings, as a cluster reports them."""
    fields = dict(properties)
    if groups := properties.get("SecurityGroupIds") or properties.get("VpcSecurityGroupIds"):
        fields["SecurityGroups"] = [{"SecurityGroupId": g, "Status": "active"} for g in groups]
    if group := properties.get("CacheParameterGroupName"):
        fields["CacheParameterGroup"] = {"CacheParameterGroupName": group}
    if topic := properties.get("NotificationTopicArn"):
        fields["NotificationConfiguration"] = {"TopicArn": topic, "TopicStatus": "active"}
    if window := properties.get("PreferredMaintenanceWindow"):
        fields["PreferredMaintenanceWindow"] = window.lower()
    if version := str(properties.get("EngineVersion", "")):
        fields["EngineVersion"] = _PATCHED.get(version, ".".join([*version.split("."), "0"][:3]))
    return fields


def _defaults(properties: Json) -> Json:
    engine = properties.get("Engine", "redis").lower()
    version = str(properties.get("EngineVersion", _LATEST[engine]))
    is_encrypted = _is_on(properties, "TransitEncryptionEnabled")
    return {
        "EngineVersion": version,
        "Port": 11211 if engine == "memcached" else 6379,
        "CacheParameterGroupName": elasticache._default_param_group_for_engine(engine, version),
        "CacheSubnetGroupName": "default",
        "AutoMinorVersionUpgrade": True,
        "AtRestEncryptionEnabled": engine == "valkey",
        "TransitEncryptionEnabled": False,
        "TransitEncryptionMode": "required" if is_encrypted else None,
        "AuthTokenEnabled": "AuthToken" in properties,
        "NetworkType": "ipv4",
        "IpDiscovery": "ipv4",
        "PreferredMaintenanceWindow": "sun:05:00-sun:06:00",
        "PendingModifiedValues": {},
        **({} if engine == "memcached" else _SNAPSHOTS),
        **properties,
        "Engine": engine,
    }


def _store_cluster(name: str, properties: Json) -> Json:
    port, count = properties["Port"], int(properties.get("NumCacheNodes", 1))
    is_spread = properties.get("AZMode") == "cross-az"
    zone = properties.get("PreferredAvailabilityZone", f"{REGION}a")
    fields = {
        "CacheClusterId": name,
        "CacheClusterStatus": "available",
        "NumCacheNodes": count,
        "PreferredAvailabilityZone": "Multiple" if is_spread else zone,
        "CacheNodes": [
            {
                "CacheNodeId": f"{number:04}",
                "CustomerAvailabilityZone": zone,
                "Endpoint": {"Address": f"{name}.{number:04}.{_HOST}", "Port": port},
            }
            for number in range(1, count + 1)
        ],
    }
    if properties["Engine"] == "memcached":
        fields["ConfigurationEndpoint"] = {"Address": f"{name}.cfg.{_HOST}", "Port": port}
    return _store("CacheCluster", name, _node_settings(properties) | fields)


@_provisions("CacheCluster", "CacheCluster")
def _create_cluster(logical_id: str, properties: Json, stack: str) -> Created:
    name = _name(properties.get("ClusterName"), stack, logical_id)
    cluster = _store_cluster(name, _defaults(properties))
    endpoints = {
        "ConfigurationEndpoint": cluster.get("ConfigurationEndpoint"),
        "RedisEndpoint": cluster["CacheNodes"][0]["Endpoint"],
    }
    return name, _endpoint_attributes(endpoints)


@_provisions("ReplicationGroup", "ReplicationGroup")
def _create_replication_group(logical_id: str, given: Json, stack: str) -> Created:
    name = _name(given.get("ReplicationGroupId"), stack, logical_id)
    properties = _defaults(given) | {"ReplicationGroupId": name}
    shards = int(given.get("NumNodeGroups", 1))
    size = int(given.get("NumCacheClusters", int(given.get("ReplicasPerNodeGroup", 0)) + 1))
    is_sharded = shards > 1 or given.get("ClusterMode") == "enabled"

    def endpoint(role: str) -> Json:
        return {"Address": f"{role}.{name}.{_HOST}", "Port": properties["Port"]}

    def status(setting: str, default: bool = False) -> str:
        return "enabled" if _is_on(given, setting, default) else "disabled"

    members = [
        [f"{name}{f'-{shard:04}' * is_sharded}-{node:03}" for node in range(1, size + 1)]
        for shard in range(1, shards + 1)
    ]
    for member in (member for shard in members for member in shard):
        _store_cluster(member, properties | {"LogDeliveryConfigurations": []})
    roles = {"PrimaryEndpoint": endpoint("master"), "ReaderEndpoint": endpoint("replica")}
    fields = {
        "Description": given["ReplicationGroupDescription"],
        "Status": "available",
        "ClusterEnabled": is_sharded,
        "ClusterMode": "enabled" if is_sharded else "disabled",
        "ConfigurationEndpoint": endpoint("clustercfg") if is_sharded else None,
        "AutomaticFailover": status(
            "AutomaticFailoverEnabled", is_sharded or properties["Engine"] == "valkey"
        ),
        "MultiAZ": status("MultiAZEnabled"),
        "DataTiering": status("DataTieringEnabled"),
        "MemberClusters": [member for shard in members for member in shard],
        "NodeGroups": [
            {
                "NodeGroupId": f"{number:04}",
                "NodeGroupMembers": [{"CacheClusterId": member} for member in shard],
                **({} if is_sharded else roles),
            }
            for number, shard in enumerate(members, 1)
        ],
    }
    _store("ReplicationGroup", name, properties | fields)
    endpoints = {
        "ConfigurationEndPoint": fields["ConfigurationEndpoint"],
        "PrimaryEndPoint": None if is_sharded else roles["PrimaryEndpoint"],
        "ReaderEndPoint": None if is_sharded else roles["ReaderEndpoint"],
    }
    return name, _endpoint_attributes(endpoints)


def _describes(shape: str, key: str) -> None:
    @_action(f"Describe{shape}s")
    def _describe(request: Json) -> Json:
        if key in request:
            return {f"{shape}s": [_find(shape, request[key])]}
        return {f"{shape}s": [r for arn, r in _records.items() if arn.startswith(_arn(shape, ""))]}


_describes("CacheCluster", "CacheClusterId")
_describes("CacheParameterGroup", "CacheParameterGroupName")
_describes("CacheSubnetGroup", "CacheSubnetGroupName")
_describes("ReplicationGroup", "ReplicationGroupId")
_describes("ServerlessCache", "ServerlessCacheName")


@_action("DescribeCacheParameters")
def _describe_parameters(request: Json) -> Json:
    values = _find("CacheParameterGroup", request["CacheParameterGroupName"])["Values"]
    parameters = [
        {
            "ParameterName": name,
            "ParameterValue": value,
            "Source": "system" if value == _PARAMETER_DEFAULTS.get(name) else "user",
        }
        for name, value in (_PARAMETER_DEFAULTS | values).items()
    ]
    return {"Parameters": [p for p in parameters if request.get("Source") in (None, p["Source"])]}


@_action("ListTagsForResource")
def _list_tags(request: Json) -> Json:
    if request["ResourceName"] not in _records:
        raise ApiError("InvalidARN", f"{request['ResourceName']} is not known.")
    return {"TagList": _records[request["ResourceName"]]["Tags"]}


def _modify(shape: str, name: str, changes: Json) -> Json:
    record = _find(shape, name)
    record |= wire.conform(changes, wire.model("elasticache").shape_for(shape))
    return {shape: record}


def _modify_node(name: str, request: Json) -> Json:
    changes = _node_settings(request)
    if not request.get("ApplyImmediately"):
        disruptive = [key for key in ("CacheNodeType", "EngineVersion") if key in changes]
        changes["PendingModifiedValues"] = {key: changes.pop(key) for key in disruptive}
    return _modify("CacheCluster", name, changes)


@_action("ModifyCacheCluster")
def _modify_cluster(request: Json) -> Json:
    return _modify_node(request["CacheClusterId"], request)


@_action("ModifyReplicationGroup")
def _modify_replication_group(request: Json) -> Json:
    name = request["ReplicationGroupId"]
    for member in _find("ReplicationGroup", name)["MemberClusters"]:
        _modify_node(member, request)
    changes: dict[str, Any] = {"Description": request.get("ReplicationGroupDescription")}
    if "AuthToken" in request:
        changes["AuthTokenEnabled"] = True
    return _modify("ReplicationGroup", name, request | changes)


@_action("ModifyServerlessCache")
def _modify_serverless_cache(request: Json) -> Json:
    return _modify("ServerlessCache", request["ServerlessCacheName"], request)


@_action("ModifyCacheSubnetGroup")
def _modify_subnet_group(request: Json) -> Json:
    if subnets := request.get("SubnetIds"):
        request["Subnets"] = [{"SubnetIdentifier": subnet} for subnet in subnets]
    return _modify("CacheSubnetGroup", request["CacheSubnetGroupName"], request)


@_action("ModifyCacheParameterGroup")
def _modify_parameter_group(request: Json) -> Json:
    values = _find("CacheParameterGroup", request["CacheParameterGroupName"])["Values"]
    values |= {p["ParameterName"]: p["ParameterValue"] for p in request["ParameterNameValues"]}
    return request
