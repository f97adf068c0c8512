"""A deleted stack answers by its stack ID, and no longer by its name.

CloudFormation keeps it for 90 days, even when the name is used again, and lists its resources as
DELETE_COMPLETE or DELETE_SKIPPED.
"""

from typing import Any

from ministack.services.cloudformation import _stack_events, _stacks, stacks

from emulator.kinds import Function
from emulator.shim import wraps


@wraps(stacks, "_delete_stack_async")
async def _archive(original: Function, name: str, stack_id: str, *rest: Any, **more: Any) -> None:
    stack = _stacks.get(name, {})
    # A second attempt after DELETE_FAILED finds only the resources that failed.
    held = stack.setdefault("_held", dict(stack.get("_resources", {})))
    await original(name, stack_id, *rest, **more)
    if stack.get("StackStatus") != "DELETE_COMPLETE":
        return
    last = {event["LogicalResourceId"]: event for event in _stack_events[stack_id]}
    stack["_resources"] = {
        key: resource | {field: last[key][field] for field in ("ResourceStatus", "Timestamp")}
        for key, resource in held.items()
    }
    stack.setdefault("DeletionTime", last[name]["Timestamp"])
    _stacks[stack_id] = _stacks.pop(name)
