"""A resource whose update failed is listed as such, and not only in the stack's events."""

from ministack.services import cloudformation
from ministack.services.cloudformation import stacks

from emulator.kinds import Function
from emulator.shim import wraps


@wraps(stacks, "_add_event")
def _with_status(original: Function, *event: str, **details: str) -> None:
    original(*event, **details)
    _, stack, logical_id, _, status = event[:5]
    resource = cloudformation._stacks.get(stack, {}).get("_resources", {}).get(logical_id, {})
    if resource and "UPDATE_FAILED" in (status, resource.get("ResourceStatus")):
        resource["ResourceStatus"] = status
