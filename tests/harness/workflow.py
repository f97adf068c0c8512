"""Deploy the workflow as `make deploy BUILD=dev` does, and watch it."""

import json
import subprocess
import time
import uuid
from typing import Any

from emulator.kinds import Json
from harness.account import Account
from harness.locations import BINARIES, PROJECT

_TIMEOUT_SECONDS = 600


def sample_event(name: str) -> Json:
    return json.loads((PROJECT / "events" / f"{name}.json").read_text())


class Workflow:
    """`parameters` are the stack's. Making another with the same `stack` updates it."""

    def __init__(self, account: Account, stack: str = "handover", **parameters: str) -> None:
        self.account = account
        self.stack = stack
        given = [f"{name}={value}" for name, value in parameters.items()]
        variables = {
            "CARGO_TARGET_DIR": str(BINARIES.parent),
            "HANDOVER_BIN": str(BINARIES),
            "HANDOVER_STACK": stack,
            "SAM_CLI_POLL_DELAY": "0.2",
        }
        done = subprocess.run(
            [str(PROJECT / "scripts" / "deploy"), "dev", *given],
            env=account.environment | variables,
            capture_output=True,
            text=True,
            timeout=_TIMEOUT_SECONDS,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        outputs = account.outputs(stack)
        self.arn = outputs["StateMachineArn"]
        self.bucket = outputs["Bucket"]
        self._queue = self.listen(outputs["EventBus"])

    def physical_id(self, logical_id: str) -> str:
        return self.account.physical_id(f"{self.stack}/{logical_id}")

    def start(self, given: Any) -> str:
        """Start an execution as the console does, and return its ARN."""
        client = self.account["stepfunctions"]
        started = client.start_execution(stateMachineArn=self.arn, input=json.dumps(given))
        return started["executionArn"]

    def wait(self, execution: str) -> Json:
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            described = self.account["stepfunctions"].describe_execution(executionArn=execution)
            if described["status"] != "RUNNING":
                return described
            time.sleep(0.2)
        raise TimeoutError(f"{execution} is still running")

    def output(self, execution: str) -> Json:
        """Wait for an execution, which must succeed."""
        done = self.wait(execution)
        assert done["status"] == "SUCCEEDED", f"{done.get('error')}: {done.get('cause')}"
        return json.loads(done["output"])

    def run(self, given: Any) -> Json:
        return self.output(self.start(given))

    def recheck(self) -> Json:
        """Send the schedule's own input to its own target."""
        name = self.physical_id("RecheckSchedule")
        target = self.account["scheduler"].get_schedule(Name=name)["Target"]
        assert target["Arn"] == self.arn
        return self.run(json.loads(target["Input"]))

    def invoke(self, function: str, payload: Json) -> Any:
        name = self.physical_id(f"{function}Function")
        answer = self.account["lambda"].invoke(FunctionName=name, Payload=json.dumps(payload))
        result = json.load(answer["Payload"])
        assert "FunctionError" not in answer, result
        return result

    def listen(self, bus: str) -> str:
        """A new queue that receives the bus's events."""
        url, arn = self.new_queue()
        rule = {"EventBusName": bus}
        name, pattern = f"listen-{uuid.uuid4().hex[:8]}", json.dumps({"source": ["handover"]})
        self.account["events"].put_rule(Name=name, EventPattern=pattern, **rule)
        self.account["events"].put_targets(Rule=name, Targets=[{"Id": "q", "Arn": arn}], **rule)
        return url

    def new_queue(self) -> tuple[str, str]:
        """Its URL and ARN."""
        sqs = self.account["sqs"]
        url = sqs.create_queue(QueueName=f"test-{uuid.uuid4().hex[:8]}")["QueueUrl"]
        found = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["QueueArn"])
        arn = found["Attributes"]["QueueArn"]
        senders = {"Service": ["events.amazonaws.com", "sns.amazonaws.com"]}
        allow = {"Effect": "Allow", "Principal": senders, "Action": "sqs:*", "Resource": arn}
        policy = json.dumps({"Version": "2012-10-17", "Statement": [allow]})
        sqs.set_queue_attributes(QueueUrl=url, Attributes={"Policy": policy})
        return url, arn

    def drain(self, queue: str) -> list[str]:
        sqs, bodies = self.account["sqs"], []
        asked = {"QueueUrl": queue, "MaxNumberOfMessages": 10}
        while messages := sqs.receive_message(**asked).get("Messages"):
            for message in messages:
                bodies.append(message["Body"])
                sqs.delete_message(QueueUrl=queue, ReceiptHandle=message["ReceiptHandle"])
        return bodies

    def events(self) -> list[Json]:
        """The events on the bus since the last call."""
        return [json.loads(body) for body in self.drain(self._queue)]
