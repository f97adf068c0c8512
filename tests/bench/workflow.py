"""Deploy the output of `make dist` as its users do, and measure one execution."""

import json
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from harness import Account
from harness.locations import tool


@dataclass(frozen=True)
class Execution:
    events: int
    invocations: int
    largest_event: int  # bytes
    seconds: dict[str, list[float]]  # each invocation's, by function
    megabytes: dict[str, float]  # peak resident memory, by function
    objects: int  # written to the bucket
    stored_megabytes: float


def deploy(account: Account, dist: Path) -> None:
    options = "--stack-name handover --capabilities CAPABILITY_IAM --resolve-s3 --no-progressbar"
    command = [tool("sam"), "deploy", *options.split(), "--parameter-overrides", "RequireTls=false"]
    subprocess.run(command, cwd=dist, env=account.environment, check=True, capture_output=True)


def execute(account: Account, dist: Path) -> Execution:
    start = [str(dist / "handover"), "start", "--app", "shop", "--env", "prod"]
    subprocess.run(start, env=account.environment, check=True, capture_output=True)
    outputs = account.outputs("handover")
    listed = account["stepfunctions"].list_executions(stateMachineArn=outputs["StateMachineArn"])
    (execution,) = listed["executions"]
    history = account.collect(
        "stepfunctions", "get_execution_history", "events", executionArn=execution["executionArn"]
    )
    objects = account.collect("s3", "list_objects_v2", "Contents", Bucket=outputs["Bucket"])
    return Execution(
        events=len(history),
        invocations=sum(event["type"] == "TaskScheduled" for event in history),
        largest_event=max(len(json.dumps(event, default=str)) for event in history),
        seconds=_durations(account),
        megabytes=_peak_memory(account),
        objects=len(objects),
        stored_megabytes=sum(each["Size"] for each in objects) / 1e6,
    )


def _durations(account: Account) -> dict[str, list[float]]:
    """As the functions logged them."""
    group = account.physical_id("handover/Logs")
    seconds: dict[str, list[float]] = {}
    for event in account.collect("logs", "filter_log_events", "events", logGroupName=group):
        for name, took in re.findall(r'function="\w+-(\w+).*milliseconds=(\d+)', event["message"]):
            seconds.setdefault(name, []).append(int(took) / 1000)
    assert seconds, "no function logged its time"
    return seconds


def _peak_memory(account: Account) -> dict[str, float]:
    """The emulator keeps each function's process for reuse, so Linux still knows its peak."""
    peaks: Counter[str] = Counter()
    for process in _descendants(account.pid):
        variables = (process / "environ").read_text().split("\0")
        name = dict(each.partition("=")[::2] for each in variables).get("AWS_LAMBDA_FUNCTION_NAME")
        if name:
            kibibytes = int((process / "status").read_text().split("VmHWM:")[1].split()[0])
            function = name.split("-")[1]
            peaks[function] = max(peaks[function], kibibytes)
    assert peaks, "no function's process was found"
    return {name: kibibytes * 1024 / 1e6 for name, kibibytes in peaks.items()}


def _descendants(pid: int) -> list[Path]:
    processes = [Path("/proc", str(pid))]
    for process in processes:
        for children in process.glob("task/*/children"):
            processes += [Path("/proc", child) for child in children.read_text().split()]
    return processes
