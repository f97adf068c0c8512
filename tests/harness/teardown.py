"""Delete Copilot's stacks and report what went with them."""

from dataclasses import dataclass, field

from botocore.exceptions import ClientError

from emulator.aws import Aws, tag_map
from emulator.kinds import Json
from emulator.settings import ACCOUNT, REGION, EmulatorError


@dataclass
class TornDown:
    stacks: int = 0
    retained: int = 0
    deleted: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    handlers: list[Json] = field(default_factory=list)  # the Delete handlers that ran

    def assert_nothing_lost(self) -> None:
        assert self.stacks, "no stack was deleted"
        assert not (self.deleted or self.failed or self.handlers), self


def run(aws: Aws, env: str | None = None) -> TornDown:
    """Delete workloads, environments, StackSets and app stacks, in that order."""
    described = aws.collect("cloudformation", "describe_stacks", "Stacks")
    stacks = sorted((s for s in described if "copilot-application" in _tags(s)), key=_order)
    stacks = [s for s in stacks if env is None or _tags(s).get("copilot-environment") == env]
    # Listed first, because an env-controller can remove resources before their stack's turn.
    held = {stack["StackId"]: aws.stack_resources(stack["StackId"]) for stack in stacks}
    result = TornDown()
    for stack in stacks:
        stack_id, name = stack["StackId"], stack["StackName"]
        try:
            if name.startswith("StackSet-"):
                _detach(aws, stack_id)
            aws["cloudformation"].delete_stack(StackName=stack_id)
            aws.settle(stack_id, "DELETE_COMPLETE")
            result.stacks += 1
        except (EmulatorError, ClientError) as error:
            result.failed.append(" ".join(str(error).split()))
        events = aws.stack_events(stack_id)
        retained = {_identity(e) for e in events if e["ResourceStatus"] == "DELETE_SKIPPED"}
        listed = aws.stack_resources(stack_id)
        remaining = {_identity(r) for r in listed if r["ResourceStatus"] != "DELETE_COMPLETE"}
        for resource in held[stack_id]:
            if _identity(resource) in retained:
                result.retained += 1
            elif _identity(resource) not in remaining:
                where = f"{name}/{resource['LogicalResourceId']}"
                result.deleted.append(f"{where} ({resource['ResourceType']})")
    return result


def _identity(resource: Json) -> tuple[str, str | None]:
    return resource["LogicalResourceId"], resource.get("PhysicalResourceId")


def _tags(stack: Json) -> dict[str, str]:
    return tag_map(stack.get("Tags"))


def _order(stack: Json) -> tuple[bool, bool, bool, str]:
    """Sorts a parent before its nested stacks, whose names extend the parent's."""
    tags, name = _tags(stack), stack["StackName"]
    return (
        "copilot-service" not in tags,
        "copilot-environment" not in tags,
        not name.startswith("StackSet-"),
        name,
    )


def _detach(aws: Aws, stack_id: str) -> None:
    """Take an instance stack out of its StackSet and delete the set."""
    cfn = aws["cloudformation"]
    for summary in cfn.list_stack_sets(Status="ACTIVE")["Summaries"]:
        name = summary["StackSetName"]
        instances = cfn.list_stack_instances(StackSetName=name)["Summaries"]
        if any(instance["StackId"] == stack_id for instance in instances):
            started = cfn.delete_stack_instances(
                StackSetName=name, Accounts=[ACCOUNT], Regions=[REGION], RetainStacks=True
            )
            aws.finish_operation(name, started["OperationId"])
            cfn.delete_stack_set(StackSetName=name)
