"""Application Auto Scaling, which ministack lacks. It stores settings and scales nothing."""

import time
import uuid
from typing import Any

from emulator.aws import tag_map
from emulator.kinds import Created, Function, Json
from emulator.settings import ACCOUNT, REGION
from emulator.shim import ApiError, call, json_services, provisions

_TARGET_KEY = ("ResourceId", "ScalableDimension", "ServiceNamespace")
_PAGE_SIZE = 50
_SERVICE_ROLE = (
    f"arn:aws:iam::{ACCOUNT}:role/aws-service-role/ecs.application-autoscaling.amazonaws.com"
    "/AWSServiceRoleForApplicationAutoScaling_ECSService"
)
_SUSPENSIONS = ("DynamicScalingIn", "DynamicScalingOut", "ScheduledScaling")

_targets: dict[str, Json] = {}  # by "resource|dimension|namespace", CloudFormation's physical ID
_policies: dict[tuple[str, str], Json] = {}  # by target key and policy name
_actions: dict[tuple[str, str], Json] = {}  # by target key and action name
_tags: dict[str, Json] = {}


def _key(request: Json) -> str:
    return "|".join(request[part] for part in _TARGET_KEY)


def _registered_key(request: Json) -> str:
    if (key := _key(request)) not in _targets:
        raise ApiError("ObjectNotFoundException", f"No scalable target registered for {key}")
    return key


def _register(request: Json) -> Json:
    arn = f"arn:aws:application-autoscaling:{REGION}:{ACCOUNT}:scalable-target/{uuid.uuid4().hex}"
    suspended = {f"{name}Suspended": False for name in _SUSPENSIONS}
    new = {"ScalableTargetARN": arn, "CreationTime": time.time(), "SuspendedState": suspended}
    target = _targets.setdefault(_key(request), new)
    _tags.setdefault(target["ScalableTargetARN"], {}).update(request.pop("Tags", {}))
    # For ECS, AWS uses its service-linked role whatever role the request names.
    target |= request | {"RoleARN": _SERVICE_ROLE}
    return {"ScalableTargetARN": target["ScalableTargetARN"]}


def _deregister(request: Json) -> None:
    key = _registered_key(request)
    del _tags[_targets.pop(key)["ScalableTargetARN"]]
    for records in (_policies, _actions):
        for own in [each for each in records if each[0] == key]:
            del records[own]


def _put_policy(request: Json) -> Json:
    key = (_registered_key(request), request["PolicyName"])
    arn = (
        f"arn:aws:autoscaling:{REGION}:{ACCOUNT}:scalingPolicy:{uuid.uuid4()}:resource/"
        "{ServiceNamespace}/{ResourceId}:policyName/{PolicyName}".format(**request)
    )
    policy = _policies.setdefault(key, {"PolicyARN": arn, "CreationTime": time.time()})
    policy |= request | {"Alarms": []}
    return {"PolicyARN": policy["PolicyARN"], "Alarms": []}


def _delete_policy(request: Json) -> None:
    if not _policies.pop((_key(request), request["PolicyName"]), None):
        raise ApiError("ObjectNotFoundException", f"No scaling policy {request['PolicyName']}")


def _put_action(request: Json) -> None:
    key = (_registered_key(request), request["ScheduledActionName"])
    arn = (
        f"arn:aws:autoscaling:{REGION}:{ACCOUNT}:scheduledAction:{uuid.uuid4()}:resource/"
        "{ServiceNamespace}/{ResourceId}:scheduledActionName/{ScheduledActionName}"
    ).format(**request)
    action = _actions.setdefault(key, {"ScheduledActionARN": arn, "CreationTime": time.time()})
    action |= request


def _page(name: str, records: dict[Any, Json], request: Json) -> Json:
    filters = {part: [request[part]] for part in _TARGET_KEY if part in request}
    named = ("ResourceId", "PolicyName", "ScheduledActionName")
    filters |= {f: request[f"{f}s"] for f in named if request.get(f"{f}s")}
    found = [r for r in records.values() if all(r[f] in ok for f, ok in filters.items())]
    start = int(request.get("NextToken", 0))
    end = start + request.get("MaxResults", _PAGE_SIZE)
    return {name: found[start:end]} | ({"NextToken": str(end)} if end < len(found) else {})


def _tags_of(request: Json) -> Json:
    if request["ResourceARN"] not in _tags:
        raise ApiError("ResourceNotFoundException", f"{request['ResourceARN']} does not exist")
    return _tags[request["ResourceARN"]]


def _untag(request: Json) -> None:
    for key in request["TagKeys"]:
        _tags_of(request).pop(key, None)


json_services["AnyScaleFrontendService"] = {
    "RegisterScalableTarget": _register,
    "DeregisterScalableTarget": _deregister,
    "DescribeScalableTargets": lambda request: _page("ScalableTargets", _targets, request),
    "PutScalingPolicy": _put_policy,
    "DeleteScalingPolicy": _delete_policy,
    "DescribeScalingPolicies": lambda request: _page("ScalingPolicies", _policies, request),
    "PutScheduledAction": _put_action,
    "DescribeScheduledActions": lambda request: _page("ScheduledActions", _actions, request),
    "ListTagsForResource": lambda request: {"Tags": _tags_of(request)},
    "TagResource": lambda request: _tags_of(request).update(request["Tags"]),
    "UntagResource": _untag,
}


def _caller(operation: str) -> Function:
    """A provisioner step that sends the properties, with ScalingTargetId spelled out."""

    def send(_physical_id: str | None, properties: Json) -> Json:
        target = properties.get("ScalingTargetId")
        parts = dict(zip(_TARGET_KEY, target.split("|"), strict=True)) if target else {}
        tags = tag_map(properties.get("Tags"))
        return call("application-autoscaling", operation, properties | parts, Tags=tags)

    return send


@provisions(
    "AWS::ApplicationAutoScaling::ScalableTarget",
    tagged=True,
    delete=_caller("DeregisterScalableTarget"),
)
def _create_target(_logical_id: str, properties: Json, _stack: str) -> Created:
    _caller("RegisterScalableTarget")(None, properties)
    for action in properties.get("ScheduledActions", []):
        _caller("PutScheduledAction")(None, properties | action)
    return _key(properties), {"Id": _key(properties)}


@provisions("AWS::ApplicationAutoScaling::ScalingPolicy", delete=_caller("DeleteScalingPolicy"))
def _create_policy(_logical_id: str, properties: Json, _stack: str) -> Created:
    arn = _caller("PutScalingPolicy")(None, properties)["PolicyARN"]
    return arn, {"Arn": arn}
