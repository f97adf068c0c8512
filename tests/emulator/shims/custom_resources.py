"""Stand-ins for Copilot's custom resources, and the record of every invocation.

No Lambda code runs. A stand-in takes an `Event` and returns the physical ID and the data.
"""

import json
import threading
from dataclasses import dataclass
from typing import Any

from ministack.services.cloudformation import custom_resource

from emulator.aws import outputs, parameter_list
from emulator.kinds import Created, Decorator, Function, Json
from emulator.shim import aws, wraps

LOWEST_ROOT_PRIORITY, HIGHEST_PRIORITY = 48000, 50000

invocations: list[Json] = []
_stand_ins: dict[str, Function] = {}
_environment_lock = threading.Lock()


@dataclass(frozen=True)
class Event:
    request: str  # Create, Update or Delete
    logical_id: str
    physical_id: str | None
    properties: Json

    @property
    def deleting(self) -> bool:
        return self.request == "Delete"


def handles(resource_type: str) -> Decorator:
    """Decorator: make `function(event)` the stand-in for a custom resource type."""

    def install(function: Function) -> Function:
        _stand_ins[resource_type] = function
        return function

    return install


@wraps(custom_resource, "invoke_custom_resource")
def _invoke(
    _original: Function,
    request: str,
    logical_id: str,
    properties: Json,
    stack: str,
    _id: str,
    kind: str,
    physical_id: str | None = None,
    **_: Any,
) -> Created:
    invocations.append({"request": request, "stack": stack, "logical_id": logical_id, "type": kind})
    properties = custom_resource._normalise_resource_properties(properties)
    stand_in = _stand_ins.get(kind, _do_nothing)
    return stand_in(Event(request, logical_id, physical_id, properties))


def _do_nothing(event: Event) -> Created:
    return event.physical_id or event.logical_id, {}


@handles("Custom::EnvControllerFunction")
def _control_environment(event: Event) -> Created:
    """Enter the workload in the environment's `*Workloads` and `Aliases` parameters.

    On Delete it is taken out, and the environment drops what no other workload needs.
    """
    name, workload = event.properties["EnvStack"], event.properties["Workload"]
    needs = {} if event.deleting else event.properties
    cfn = aws["cloudformation"]
    with _environment_lock:
        stack = cfn.describe_stacks(StackName=name)["Stacks"][0]
        old = {p["ParameterKey"]: p["ParameterValue"] for p in stack["Parameters"]}
        new = {
            key: _with_member(value, workload, key in needs.get("Parameters", []))
            for key, value in old.items()
            if key.endswith("Workloads")
        }
        aliases = json.loads(old["Aliases"] or "{}") | {workload: needs.get("Aliases")}
        aliases = {owner: names for owner, names in aliases.items() if names}
        new["Aliases"] = json.dumps(aliases, separators=(",", ":")) if aliases else ""
        if old | new != old:
            cfn.update_stack(
                StackName=name,
                UsePreviousTemplate=True,
                Parameters=parameter_list(old | new),
                Capabilities=stack["Capabilities"],
            )
            stack = aws.settle(name, "UPDATE_COMPLETE")
    return f"envcontoller/{name}/{workload}", outputs(stack)  # Copilot's spelling


def _with_member(listed: str, name: str, wanted: bool) -> str:
    members = [member for member in listed.split(",") if member and (wanted or member != name)]
    return ",".join([*members, name] if wanted and name not in members else members)


@handles("Custom::RulePriorityFunction")
def _choose_priorities(event: Event) -> Created:
    """Rules for "/" count down from 50000; all others count up from 1."""
    data = {}
    if not event.deleting:
        rules = aws["elbv2"].describe_rules(ListenerArn=event.properties["ListenerArn"])["Rules"]
        taken = [int(rule["Priority"]) for rule in rules if not rule["IsDefault"]]
        paths = event.properties.get("RulePath", "")  # older releases give one path, or none
        for index, path in enumerate([paths] if isinstance(paths, str) else paths):
            if path == "/":
                roots = [p for p in taken if p >= LOWEST_ROOT_PRIORITY]
                taken.append(min(roots, default=HIGHEST_PRIORITY + 1) - 1)
            else:
                taken.append(max((p for p in taken if p < LOWEST_ROOT_PRIORITY), default=0) + 1)
            data[f"Priority{index or ''}"] = taken[-1]
    return f"alb-rule-priority-{event.logical_id}", data


@handles("Custom::DynamicDesiredCountFunction")
def _choose_desired_count(event: Event) -> Created:
    """Always the default. Copilot's handler prefers the count of a service that is running."""
    physical_id = "copilot/apps/{App}/envs/{Env}/services/{Svc}/autoscaling"
    data = {"DesiredCount": event.properties["DefaultDesiredCount"]}
    return physical_id.format(**event.properties), data
