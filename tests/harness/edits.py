"""Edits to a template's text, for `Account.deploy(edit=...)`."""

import textwrap
from collections.abc import Callable

TextEdit = Callable[[str], str]


def replace(old: str, new: str) -> TextEdit:
    """Replace every `old`. It is an error if there is none."""

    def edit(template: str) -> str:
        if old not in template:
            raise ValueError(f"the template does not contain {old!r}")
        return template.replace(old, new)

    return edit


def add_resources(text: str) -> TextEdit:
    """Add YAML entries, however indented, to `Resources`."""
    entries = textwrap.indent(textwrap.dedent(text).strip("\n"), "  ")
    return replace("\nResources:\n", f"\nResources:\n{entries}\n")
