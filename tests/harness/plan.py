"""A Terraform plan, reduced to counts and differing attributes."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_VERBS = {"create": "add", "update": "change", "delete": "destroy"}
_UNKNOWN = "(known after apply)"
_VALUE_WIDTH = 400


@dataclass(frozen=True)
class Change:
    actions: list[str]  # "add", "change", or both "add" and "destroy" for a replacement
    attributes: dict[str, tuple[Any, Any]]  # path: before, after


class Plan:
    """Read from `path`, the output of `terraform show -json`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.json = json.loads(path.read_text())
        self.imports: list[str] = []
        self.unchanged: list[str] = []
        self.changes: dict[str, Change] = {}
        for resource in self.json.get("resource_changes", []):
            if resource["mode"] != "managed":
                continue
            address, change = resource["address"], resource["change"]
            actions = [_VERBS.get(a, a) for a in change["actions"] if a != "no-op"]
            if "importing" in change:
                self.imports.append(address)
            elif not actions:
                self.unchanged.append(address)
            if actions:
                sides = change["before"], change["after"], change.get("after_unknown")
                self.changes[address] = Change(
                    actions, dict(_diff("", *sides)) if all(sides[:2]) else {}
                )

    @property
    def counts(self) -> str:
        """As Terraform says it: "3 to import, 0 to add, 0 to change, 0 to destroy"."""
        actions = [action for change in self.changes.values() for action in change.actions]
        counted = [f"{actions.count(verb)} to {verb}" for verb in _VERBS.values()]
        return ", ".join([f"{len(self.imports)} to import", *counted])

    def __str__(self) -> str:
        lines = []
        for address, change in self.changes.items():
            lines.append(f"{'+'.join(change.actions)} {address}")
            for path, (before, after) in change.attributes.items():
                lines.append(f"    {path}: {_short(before)} -> {_short(after)}")
        return "\n".join([*lines, f"{self.counts}, {len(self.unchanged)} unchanged"])


def _diff(
    path: str, before: Any, after: Any, unknown: Any
) -> Iterator[tuple[str, tuple[Any, Any]]]:
    if unknown is True:
        yield path, (before, _UNKNOWN)
    elif isinstance(before, dict) and isinstance(after, dict):
        unknown = unknown or {}
        for key in sorted(before.keys() | after.keys()):
            inner = f"{path}.{key}" if path else key
            yield from _diff(inner, before.get(key), after.get(key), unknown.get(key))
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, (old, new) in enumerate(zip(before, after, strict=True)):
            yield from _diff(f"{path}[{index}]", old, new, unknown[index] if unknown else None)
    elif before != after:
        yield path, (before, after)


def _short(value: Any) -> str:
    shown = json.dumps(value)
    return shown if len(shown) <= _VALUE_WIDTH else f"{shown[:_VALUE_WIDTH]}..."
