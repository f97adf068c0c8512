"""A parameter of an SSM type shows its name as `ParameterValue`, and has a `ResolvedValue`."""

from ministack.services.cloudformation import _stacks, handlers, helpers

from emulator.kinds import Fields, Function, Response
from emulator.shim import wraps


@wraps(handlers, "_describe_stacks")
def _describe_stacks(original: Function, fields: Fields) -> Response:
    status, headers, body = original(fields)
    for stack in list(_stacks.values()):
        for key, given in stack.get("_resolved_params", {}).items():
            if "SsmName" in given:
                name, value = helpers._esc(given["SsmName"]), helpers._esc(str(given["Value"]))
                start = f"<ParameterKey>{key}</ParameterKey><ParameterValue>"
                shown = f"{start}{name}</ParameterValue><ResolvedValue>{value}</ResolvedValue>"
                body = body.replace(f"{start}{value}</ParameterValue>".encode(), shown.encode())
    return status, headers, body
