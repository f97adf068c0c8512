"""Cases for `test_drift.py`, one module for each family of resource types.

A module has `deploy(account)`, a list `EDITS` of `harness.drift.Edit`, and optionally `ENV`: the
environment to run on, or None for the app layer.
"""

import importlib
import pkgutil
from types import ModuleType

FAMILIES = [module.name for module in pkgutil.iter_modules(__path__)]


def cases_of(family: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{family}")


def env_of(cases: ModuleType) -> str | None:
    return getattr(cases, "ENV", "prod")
