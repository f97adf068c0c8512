"""Render reports from a manifest that a test wrote, and open them in Chromium."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from emulator.kinds import Json
from emulator.settings import ACCOUNT, REGION
from harness.locations import BINARIES, tool

_TIME = "2026-03-02T09:30:00Z"


def stack(name: str, **fields: Any) -> Json:
    return {
        "name": name,
        "fate": "hand-off",
        "retained": False,
        "id": name,
        "region": REGION,
        "kind": "workload",
        "depends_on": [],
        "changed_at": _TIME,
        "template_sha256": "",
    } | fields


def resource(stack: str, logical_id: str, type_name: str, physical_id: str, **fields: Any) -> Json:
    names = {"stack": stack, "logical_id": logical_id, "physical_id": physical_id}
    return names | {"type": type_name, "fate": "import"} | fields


def render(folder: Path, **fields: Any) -> Path:
    """Write the reports, runbook and scripts of a ready scope with these manifest fields."""
    scope = {"app": "shop", "env": "prod"}
    place = {"partition": "aws", "account": ACCOUNT, "region": REGION}
    lists: Json = {key: [] for key in ("stacks", "resources", "imports", "findings", "cleanup")}
    run = {"format": 1, "taken_at": _TIME, "verdict": "ready", "input": scope, "files": {}}
    (folder / "manifest.json").write_text(json.dumps(scope | place | lists | run | fields))
    subprocess.run([BINARIES / "examples" / "render", folder], check=True)
    return folder


@contextmanager
def chromium() -> Iterator[Browser]:
    """Its sandbox is on, except for root, for whom Chromium does not start with it."""
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=tool("chromium"),
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            args=["--disable-gpu", "--disable-quic"],
        ) as browser,
    ):
        yield browser
