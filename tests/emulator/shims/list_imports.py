"""ListImports evaluates each deployed template once, and not again for every export.

The answers are ministack's own. Without this, its time grows with the square of the stacks.
"""

from ministack.services.cloudformation import handlers

from emulator.kinds import Function, Json
from emulator.shim import wraps

_known: dict[str, tuple[tuple[object, ...], set[str]]] = {}  # by stack ID


@wraps(handlers, "_imported_export_names")
def _once_for_each_deploy(original: Function, stack: Json, name: str) -> set[str]:
    if not stack.get("StackStatus", "").endswith("_COMPLETE"):
        return original(stack, name)
    deploy = tuple(stack.get(key) for key in ("_template", "_resolved_params", "LastUpdatedTime"))
    known = _known.get(stack["StackId"])
    if known is None or known[0] != deploy:
        known = _known[stack["StackId"]] = deploy, original(stack, name)
    return known[1]
