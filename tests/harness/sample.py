"""The templates of the sample app.

They are Jinja, with `<< value >>` and `<% statement %>` so that CloudFormation's braces stay text.
A workload's file starts with YAML settings (the fields of `Workload`) and a `---` line.
"""

import functools
import re
import textwrap
from dataclasses import dataclass, field
from typing import Any

import jinja2
import yaml

from emulator.kinds import Json
from harness.locations import SAMPLE


@dataclass(frozen=True)
class Workload:
    type: str
    needs: list[str] = field(default_factory=list)  # workloads to deploy first
    secrets: list[str] = field(default_factory=list)  # as `copilot secret init` makes them
    parameters: Json = field(default_factory=dict)

    @property
    def has_image(self) -> bool:
        return self.type != "Static Site"


def workload_names() -> list[str]:
    return sorted(path.name.partition(".")[0] for path in SAMPLE.glob("workloads/*.yml.j2"))


@functools.cache
def options() -> set[str]:
    """Every name that a template asks about with `option("name")`."""
    texts = (path.read_text() for path in SAMPLE.rglob("*.j2"))
    return {name for text in texts for name in re.findall(r'option\("([\w-]+)"\)', text)}


@functools.cache
def workload(name: str) -> Workload:
    if name not in workload_names():
        raise ValueError(f"the sample app has no {name}, only {', '.join(workload_names())}")
    return Workload(**yaml.safe_load(_split(f"workloads/{name}")[0]))


def render(template: str, values: dict[str, Any]) -> str:
    macros = vars(_JINJA.get_template("parts/macros").make_module(values))
    text = _JINJA.get_template(template).render(macros | values)
    return re.sub(r"\n{2,}", "\n", text)  # macros and blocks leave blank lines


def _split(template: str) -> tuple[str, str]:
    settings, _, body = (SAMPLE / f"{template}.yml.j2").read_text().rpartition("\n---\n")
    return settings, body


_JINJA = jinja2.Environment(
    loader=jinja2.FunctionLoader(lambda template: _split(template)[1]),
    variable_start_string="<<",
    variable_end_string=">>",
    block_start_string="<%",
    block_end_string="%>",
    comment_start_string="<#",
    comment_end_string="#>",
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    undefined=jinja2.StrictUndefined,
)
_JINJA.filters["dedent"] = lambda text: textwrap.dedent(text).strip()
