"""Run the commands that change stacks, and watch what they write."""

import json
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path

from emulator.kinds import Json
from harness.bundle import Bundle
from harness.cli import FINE, REFUSED, Handover
from harness.locations import BINARIES
from harness.plan import Plan
from harness.tap import Answer, Call, Hook, Tap


class Gated:
    """`handover COMMAND --json`, through a tap."""

    def __init__(self, handover: Handover, tap: Tap) -> None:
        self.handover = handover
        self.tap = tap

    def answer(self, *arguments: str | Path, status: int = FINE) -> Json:
        self.tap.writes.clear()
        done = self.handover(*arguments, "--json", status=status, variables=self.tap.variables)
        return json.loads(done.stdout)

    def refuses(self, reason: str, *arguments: str | Path) -> str:
        """Fail unless the command refuses for `reason` and writes nothing. Gives the messages."""
        refusals = self.answer(*arguments, status=REFUSED)["refusals"]
        assert not self.tap.writes, self.tap.writes
        return messages(refusals, reason)

    def kill_at_each_write(self, *arguments: str | Path) -> list[str]:
        """Repeat the command until it passes, and return the writes that it was killed at.

        It is killed twice at each write: before AWS has it, and before the answer comes back.
        """
        kills: list[tuple[str, bool]] = []
        while (status := self._run_until_killed(arguments, kills)) < 0:
            assert len(kills) < 200, kills
        assert status == FINE, (self.handover.folder / "killed.log").read_text()
        return [write for write, arrived in kills if arrived]

    def _run_until_killed(
        self, arguments: tuple[str | Path, ...], kills: list[tuple[str, bool]]
    ) -> int:
        lock, killed = threading.Lock(), threading.Event()

        def hook(call: Call, forward: Callable[[], Answer]) -> Answer | None:
            if not call.is_write:
                return forward()
            with lock:
                if killed.is_set():
                    return None
                write = self._name(call)
                for arrived in (False, True):
                    if (write, arrived) not in kills:
                        kills.append((write, arrived))
                        killed.set()
                        process.kill()
                        if arrived:
                            forward()
                        return None
                return forward()

        before, self.tap.hook = self.tap.hook, hook
        with (self.handover.folder / "killed.log").open("w") as log:
            process = subprocess.Popen(
                [BINARIES / "handover", *arguments],
                env=self.handover.account.environment | self.tap.variables,
                stdout=log,
                stderr=log,
            )
            status = process.wait(timeout=600)
        with lock:
            self.tap.hook = before
        return status

    def _name(self, call: Call) -> str:
        """The same for the same write in each attempt, although change sets get new names."""
        target = call.fields.get("StackName") or call.fields.get("StackSetName") or call.path
        if not call.fields.get("StackName") and (change_set := call.fields.get("ChangeSetName")):
            cloudformation = self.handover.account["cloudformation"]
            target = cloudformation.describe_change_set(ChangeSetName=change_set)["StackId"]
        return f"{call.action} {target.split('/')[1] if target.startswith('arn:') else target}"


def messages(refusals: list[Json], reason: str) -> str:
    """The text of the refusals for `reason`. It is an error if there are none."""
    found = [f"{r['subject']}: {r['message']}" for r in refusals if r["reason"] == reason]
    assert found, f"no refusal for {reason}: {refusals}"
    return "\n".join(found)


def pipeline(transition: bool, status: str) -> Hook:
    """A hook under which the app's stack holds a pipeline that deploys to `test` and `prod`."""
    member = b"""<member><LogicalResourceId>Pipeline</LogicalResourceId>
        <PhysicalResourceId>release</PhysicalResourceId>
        <ResourceType>AWS::CodePipeline::Pipeline</ResourceType></member>"""
    stages = [{"name": f"DeployTo-{env}", "actions": []} for env in ("test", "prod")]
    state = {
        "stageName": "DeployTo-prod",
        "inboundTransitionState": {"enabled": transition},
        "latestExecution": {"pipelineExecutionId": "run-1", "status": status},
    }
    answers = {
        "GetPipeline": {"pipeline": {"name": "release", "roleArn": "", "stages": stages}},
        "GetPipelineState": {"stageStates": [state]},
    }

    def hook(call: Call, forward: Callable[[], Answer]) -> Answer:
        if call.action in answers:
            return 200, json.dumps(answers[call.action]).encode()
        code, body = forward()
        if call.action == "ListStackResources" and "-roles/" in call.fields["StackName"]:
            body = body.replace(b"<StackResourceSummaries>", b"<StackResourceSummaries>" + member)
        return code, body

    return hook


def assert_gates_know_each_import(handover: Handover, bundle: Bundle, plan: Plan) -> None:
    """A pure import passes its gate, and the objects that it read pass the steady one.

    A type whose import ID the steady gate does not recognise could never be torn down.
    """
    applied = json.loads(plan.path.read_text())
    for resource in applied["resource_changes"]:
        resource["change"].pop("importing", None)
    steady = plan.path.with_name("as-if-applied.json")
    steady.write_text(json.dumps(applied))
    for path, phase in ((plan.path, "import"), (steady, "steady")):
        handover("verify", "plan", path, "--bundle", bundle.path, "--phase", phase)
