"""An `addons/` folder, as Copilot packages it and wires it to its parent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from harness.locations import SAMPLE

_PARAMETERS_FILE = "addons.parameters.yml"
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@dataclass(frozen=True)
class Output:
    name: str
    resource_type: str  # of the resource that the value is a `Ref` to, or else empty

    @property
    def variable(self) -> str:
        return _WORD_START.sub("_", self.name).upper()


class Addons:
    """Each source is a path, or the name of a file in `sample/addons/` without its `.yml`."""

    def __init__(self, sources: Sequence[str | Path] = ()) -> None:
        files = [s if isinstance(s, Path) else SAMPLE / "addons" / f"{s}.yml" for s in sources]
        texts = [file.read_text() for file in files if file.name != _PARAMETERS_FILE]
        self.template = _merge(texts) if len(texts) > 1 else "".join(texts)
        self.outputs = _outputs(self.template) if texts else []
        self.parameters = "".join(  # YAML lines for the parent's `AddonsStack`
            yaml.serialize(_entries(yaml.compose(file.read_text()))["Parameters"], width=1000)
            for file in files
            if file.name == _PARAMETERS_FILE
        )

    def of_type(self, resource_type: str) -> list[Output]:
        return [output for output in self.outputs if output.resource_type == resource_type]

    @property
    def policies(self) -> list[Output]:
        return self.of_type("AWS::IAM::ManagedPolicy")

    @property
    def secrets(self) -> list[Output]:
        return self.of_type("AWS::SecretsManager::Secret")

    @property
    def security_groups(self) -> list[Output]:
        return self.of_type("AWS::EC2::SecurityGroup")

    @property
    def variables(self) -> list[Output]:
        return [output for output in self.outputs if output not in self.policies + self.secrets]


def _entries(node: yaml.Node | None) -> dict[str, yaml.Node]:
    return {key.value: value for key, value in node.value} if node else {}


def _merge(texts: list[str]) -> str:
    """Merge templates section by section, keeping tags such as `!Ref`."""
    merged, *others = (node for node in map(yaml.compose, texts) if node)
    for other in others:
        sections = _entries(merged)
        for key, section in other.value:
            target = sections.get(key.value)
            if target is None:
                merged.value.append((key, section))
            elif isinstance(target, yaml.MappingNode):
                present = _entries(target)
                target.value += [item for item in section.value if item[0].value not in present]
    return yaml.serialize(merged, width=1000)


def _outputs(template: str) -> list[Output]:
    sections = _entries(yaml.compose(template))
    resources = _entries(sections.get("Resources"))
    found = []
    for name, output in _entries(sections.get("Outputs")).items():
        if "Condition" in _entries(output):
            continue  # it may not exist
        value = _entries(output)["Value"]
        target = value if value.tag == "!Ref" else None
        if isinstance(value, yaml.MappingNode):
            target = _entries(value).get("Ref")
        resource = _entries(resources.get(target.value)) if target else {}
        found.append(Output(name, resource["Type"].value if resource else ""))
    return found
