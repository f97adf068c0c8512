"""DescribeStackResources finds a stack by the physical ID of one of its resources."""

from ministack.services.cloudformation import _stacks, handlers

from emulator.kinds import Fields, Function, Response
from emulator.shim import wraps


@wraps(handlers, "_describe_stack_resources")
def _describe_by_physical_id(original: Function, fields: Fields) -> Response:
    wanted = handlers._p(fields, "PhysicalResourceId")
    if not wanted:
        return original(fields)
    for name, stack in _stacks.items():
        made = [each.get("PhysicalResourceId") for each in stack.get("_resources", {}).values()]
        if wanted in made and stack["StackStatus"] != "DELETE_COMPLETE":
            return original(fields | {"StackName": [name]})
    return handlers._error("ValidationError", f"Stack for {wanted} does not exist")
