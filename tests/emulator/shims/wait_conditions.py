"""A wait condition may wait for no signal at all, as those of Copilot's older templates do."""

from ministack.services.cloudformation import wait_conditions

from emulator.kinds import Function
from emulator.shim import wraps


@wraps(wait_conditions, "validate_count")
def _with_zero(original: Function, value: object, logical_id: str) -> int:
    return 0 if str(value) == "0" else original(value, logical_id)
