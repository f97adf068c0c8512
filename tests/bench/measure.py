"""Time a program, and count its calls."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Self

from harness import Account


@dataclass(frozen=True)
class Cost:
    wall: float  # seconds
    cpu: float  # seconds, user and system
    megabytes: float  # peak resident memory
    calls: float

    def then(self, other: Self) -> "Cost":
        memory = max(self.megabytes, other.megabytes)
        return Cost(self.wall + other.wall, self.cpu + other.cpu, memory, self.calls + other.calls)


def cost(account: Account, *command: str | Path) -> Cost:
    """Run a command, which must succeed."""
    account.calls(reset=True)
    with tempfile.NamedTemporaryFile("r") as usage:
        # A child of this large process would report this process's memory as its own peak.
        timed = ["time", "--format=%M", f"--output={usage.name}", *map(str, command)]
        before, began = os.times(), time.perf_counter()
        done = subprocess.run(timed, env=account.environment, capture_output=True, text=True)
        wall, after = time.perf_counter() - began, os.times()
        assert done.returncode == 0, f"{command} failed:\n{done.stdout}{done.stderr}"
        kibibytes = int(usage.read())
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return Cost(wall, cpu, kibibytes * 1024 / 1e6, account.calls()["total"])


def median(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*map(astuple, costs), strict=True)))
