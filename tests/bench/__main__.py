"""Compare handover with ecsodus, then measure it on ten times as many stacks. Linux only."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench import workflow
from bench.measure import Cost, cost, median
from harness import Account, Bundle
from harness.locations import TOOLS

LATENCY_MS = 50
RUNS = 5  # one run's CPU time can be a quarter off
SCOPE = ("--app", "shop", "--env", "prod")


@contextmanager
def scaled_app(workloads: int) -> Iterator[tuple[Account, Path]]:
    """Half of the workloads are backends and half are jobs."""
    with tempfile.TemporaryDirectory() as name, Account.start(Path(name)) as account:
        account.deploy("api", "report", copies=workloads // 2)
        account.set_latency(LATENCY_MS)
        yield account, Path(name)


def show(label: str, measured: Cost) -> Cost:
    print(
        f"{label:44} {measured.wall:8.2f} s wall {measured.cpu:8.2f} s CPU "
        f"{measured.megabytes:6.0f} MB {measured.calls:6.0f} calls",
        flush=True,
    )
    return measured


def handover(account: Account, folder: Path, binary: Path) -> tuple[Cost, Cost]:
    """The whole run, and the steps after the inventory."""
    outs = [folder / f"run-{number}" for number in range(RUNS)]
    whole = median(cost(account, binary, "run", *SCOPE, "--out", out) for out in outs)
    bundle = Bundle(outs[0])
    bundle.assert_ready()
    replay = binary, "run", "--inventory", outs[0] / "inventory.json", "--out"
    offline = median(cost(account, *replay, f"{out}-offline") for out in outs)
    size = f"{len(bundle.manifest['stacks'])} stacks, {len(bundle.manifest['imports'])} imports"
    return show(f"handover run ({size})", whole), show("handover run --inventory", offline)


def ecsodus(account: Account, folder: Path) -> tuple[Cost, Cost]:
    binary, inventory = TOOLS / "ecsodus" / "bin" / "ecsodus", folder / "ecsodus.json"
    read = show("ecsodus inventory", cost(account, binary, "inventory", *SCOPE, "-o", inventory))
    generate = cost(account, binary, "generate", inventory, "--out", folder / "ecsodus")
    imports = sum(f.read_text().count("import {") for f in (folder / "ecsodus").rglob("*.tf"))
    return read.then(show(f"ecsodus generate ({imports} imports)", generate)), generate


def deployed(account: Account, dist: Path) -> workflow.Execution:
    workflow.deploy(account, dist)
    run = workflow.execute(account, dist)
    print(
        f"workflow: {run.invocations} invocations, {run.events} events of at most "
        f"{run.largest_event} bytes, {run.objects} objects of {run.stored_megabytes:.1f} MB"
    )
    for name, seconds in run.seconds.items():
        print(f"  {name:24} {len(seconds):3} x, {sum(seconds):6.1f} s, longest {max(seconds):.1f}")
    for function, megabytes in sorted(run.megabytes.items()):
        print(f"  {function:24} {megabytes:.0f} MB", flush=True)
    return run


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    parser.add_argument("dist", type=Path, help="the folder that `make dist` wrote")
    dist = parser.parse_args().dist.resolve()
    with scaled_app(50) as (account, folder):
        whole, offline = handover(account, folder, dist / "handover")
        their_whole, their_offline = ecsodus(account, folder)
        deployed(account, dist)
    with scaled_app(500) as (account, folder):
        large, _ = handover(account, folder, dist / "handover")
        functions = deployed(account, dist).megabytes

    targets = [
        ("Whole run, times faster", their_whole.wall / whole.wall, 20, None),
        ("From an inventory, times less CPU", their_offline.cpu / offline.cpu, 200, None),
        ("API calls, share of the baseline's", whole.calls / their_whole.calls, None, 1),
        ("Growth of wall time, 50 to 500", large.wall / whole.wall, None, 12),
        ("Growth of CPU, 50 to 500", large.cpu / whole.cpu, None, 12),
        ("Growth of memory, 50 to 500", large.megabytes / whole.megabytes, None, 12),
        ("Largest function at 500, MB", max(functions.values()), None, 256),
    ]
    missed = 0
    for label, value, least, most in targets:
        is_met = (least or 0) <= value <= (most or value)
        missed += not is_met
        goal = f"at least {least}" if least else f"at most {most}"
        print(f"{label:44} {value:8.2f}  {goal}: {'met' if is_met else 'MISSED'}")
    sys.exit(3 if missed else 0)


main()
