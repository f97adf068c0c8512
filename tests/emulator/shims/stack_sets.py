"""Self-managed StackSets with at most one instance, in the emulator's account and region."""

import functools
import threading
import uuid

from botocore.exceptions import ClientError
from ministack.core.responses import now_iso
from ministack.services.cloudformation import handlers, helpers

from emulator.aws import CAPABILITIES
from emulator.kinds import Function, Json
from emulator.settings import ACCOUNT, REGION, EmulatorError
from emulator.shim import ApiError, aws, query_action

action = functools.partial(query_action, "cloudformation", handlers._ACTION_HANDLERS)
_sets: dict[str, Json] = {}


def _find(request: Json) -> Json:
    name = request.get("StackSetName", "").partition(":")[0]
    if name not in _sets:
        raise ApiError("StackSetNotFoundException", f"StackSet {name} not found", 404)
    return _sets[name]


def _template(request: Json) -> Json:
    """The request's template, given inline or by URL: its text, and how to pass it on."""
    fields = {key: [request[key]] for key in ("TemplateBody", "TemplateURL") if key in request}
    body, error = helpers._resolve_document(fields, "TemplateBody", "TemplateURL", "Template")
    if error:
        raise ApiError("ValidationError", "The TemplateURL names no readable object.")
    source = {key: request[key] for key in fields}
    return {"TemplateBody": body, "source": source} if body else {}


def _stack_request(stack_set: Json) -> Json:
    given = {key: stack_set[key] for key in ("Parameters", "Tags")}
    return given | stack_set["source"] | {"Capabilities": CAPABILITIES}


def _require_local(request: Json) -> None:
    if request.get("Accounts") != [ACCOUNT] or request.get("Regions") != [REGION]:
        raise ApiError("ValidationError", f"The emulator has only account {ACCOUNT} in {REGION}.")


def _require_idle(stack_set: Json) -> None:
    if any(operation["Status"] == "RUNNING" for operation in stack_set["operations"].values()):
        raise ApiError("OperationInProgressException", "Another operation is in progress.", 409)


def _start(stack_set: Json, kind: str, work: Function) -> Json:
    """Run `work` in the background as a StackSet operation."""
    _require_idle(stack_set)
    operation = {
        "OperationId": str(uuid.uuid4()),
        "StackSetId": stack_set["StackSetId"],
        "Action": kind,
        "Status": "RUNNING",
        "CreationTimestamp": now_iso(),
    }
    stack_set["operations"][operation["OperationId"]] = operation

    def run() -> None:
        try:
            work()
            operation.update(Status="SUCCEEDED", EndTimestamp=now_iso())
        except (EmulatorError, ClientError) as error:
            operation.update(Status="FAILED", StatusReason=str(error), EndTimestamp=now_iso())

    threading.Thread(target=run, daemon=True).start()
    return operation


def _operation(request: Json) -> Json:
    operation = _find(request)["operations"].get(request.get("OperationId"))
    if not operation:
        raise ApiError("OperationNotFoundException", "The operation does not exist.", 404)
    return operation


@action("CreateStackSet")
def _create(request: Json) -> Json:
    name = request["StackSetName"]
    if name in _sets:
        raise ApiError("NameAlreadyExistsException", f"StackSet {name} already exists", 409)
    identifier = f"{name}:{uuid.uuid4()}"
    _sets[name] = {"Parameters": [], "Capabilities": [], "Tags": [], **request} | {
        **_template(request),
        "StackSetId": identifier,
        "StackSetARN": f"arn:aws:cloudformation:{REGION}:{ACCOUNT}:stackset/{identifier}",
        "Status": "ACTIVE",
        "PermissionModel": "SELF_MANAGED",
        "instance": None,
        "operations": {},
    }
    return _sets[name]


@action("UpdateStackSet")
def _update(request: Json) -> Json:
    stack_set = _find(request)
    _require_idle(stack_set)
    previous = {p["ParameterKey"]: p for p in stack_set["Parameters"]}
    stack_set |= request | _template(request) | {"StackSetName": stack_set["StackSetName"]}
    stack_set["Parameters"] = [
        previous[p["ParameterKey"]] if p.get("UsePreviousValue") else p
        for p in stack_set["Parameters"]
    ]

    def work() -> None:
        if not (stack := stack_set["instance"]):
            return
        try:
            aws["cloudformation"].update_stack(StackName=stack, **_stack_request(stack_set))
        except ClientError as error:
            if "No updates" in str(error):
                return
            raise
        aws.settle(stack, "UPDATE_COMPLETE")

    return _start(stack_set, "UPDATE", work)


@action("DeleteStackSet")
def _delete(request: Json) -> None:
    stack_set = _find(request)
    if stack_set["instance"]:
        raise ApiError("StackSetNotEmptyException", "StackSet is not empty", 409)
    del _sets[stack_set["StackSetName"]]


@action("CreateStackInstances")
def _create_instances(request: Json) -> Json:
    _require_local(request)
    stack_set = _find(request)

    def work() -> None:
        if not stack_set["instance"]:
            name = f"StackSet-{stack_set['StackSetName']}-{uuid.uuid4()}"
            made = aws["cloudformation"].create_stack(StackName=name, **_stack_request(stack_set))
            stack_set["instance"] = made["StackId"]
            aws.settle(made["StackId"], "CREATE_COMPLETE")

    return _start(stack_set, "CREATE", work)


@action("DeleteStackInstances")
def _delete_instances(request: Json) -> Json:
    _require_local(request)
    stack_set = _find(request)

    def work() -> None:
        if (stack := stack_set["instance"]) and not request.get("RetainStacks"):
            aws["cloudformation"].delete_stack(StackName=stack)
            aws.settle(stack, "DELETE_COMPLETE")
        stack_set["instance"] = None

    return _start(stack_set, "DELETE", work)


@action("DescribeStackSet")
def _describe(request: Json) -> Json:
    stack_set = _find(request)
    return {"StackSet": stack_set | {"Regions": [REGION] if stack_set["instance"] else []}}


@action("ListStackSets")
def _list(request: Json) -> Json:
    return {"Summaries": [] if request.get("Status") == "DELETED" else list(_sets.values())}


@action("ListStackInstances")
def _list_instances(request: Json) -> Json:
    stack_set = _find(request)
    summary = {
        "StackSetId": stack_set["StackSetId"],
        "Account": ACCOUNT,
        "Region": REGION,
        "StackId": stack_set["instance"],
        "Status": "CURRENT",
        "StackInstanceStatus": {"DetailedStatus": "SUCCEEDED"},
    }
    return {"Summaries": [summary] if stack_set["instance"] else []}


@action("DescribeStackSetOperation")
def _describe_operation(request: Json) -> Json:
    return {"StackSetOperation": _operation(request)}


@action("ListStackSetOperations")
def _list_operations(request: Json) -> Json:
    return {"Summaries": list(reversed(_find(request)["operations"].values()))}


@action("ListStackSetOperationResults")
def _list_operation_results(request: Json) -> Json:
    return {"Summaries": [_operation(request) | {"Account": ACCOUNT, "Region": REGION}]}
