"""UpdateStateMachine also changes tracing, which ministack drops."""

from ministack.services import stepfunctions

from emulator.kinds import Function, Json, Response
from emulator.shim import wraps


@wraps(stepfunctions, "_update_state_machine")
def _update(original: Function, request: Json) -> Response:
    response = original(request)
    if response[0] == 200 and "tracingConfiguration" in request:
        machine = stepfunctions._state_machines[request["stateMachineArn"]]
        machine["tracingConfiguration"] = request["tracingConfiguration"]
    return response
