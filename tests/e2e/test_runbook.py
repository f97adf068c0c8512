"""The generated RUNBOOK.md, pasted block by block, takes the sample app to zero stacks."""

import json
import os

from harness import Bundle
from harness.locations import BINARIES
from harness.runbook import Terminal, blocks

WORKLOADS = ["report"]
ADDONS = {"report": ["audit-log"]}
SENTINEL = "written before the hand-off"


def follow(account, bundle, scratch, scope):
    """Gives the output of each step."""
    answers = {"Retain": "y\n", "Tear down": f"{scope}\n"}
    variables = {"PATH": f"{BINARIES}{os.pathsep}{account.environment['PATH']}"}
    outputs = {}
    with Terminal.open(account, bundle, scratch, variables) as terminal:
        for block in blocks(bundle):
            output = terminal.paste(block.text, answers.get(block.step, ""))
            outputs[block.step] = outputs.get(block.step, "") + output
    imports = len(bundle.manifest["imports"])
    assert f"{imports} to import, 0 to add, 0 to change, 0 to destroy" in outputs["Import"]
    assert "No changes." in outputs["Verify"]
    after = Bundle(bundle.path)
    assert after.verdict == "handed-off"
    assert "Tear down" not in {block.step for block in blocks(after)}
    return outputs


def create_backup_role(account):
    """The console creates it, as the runbook says."""
    principal = {"Service": "backup.amazonaws.com"}
    statement = {"Effect": "Allow", "Principal": principal, "Action": "sts:AssumeRole"}
    account["iam"].create_role(
        RoleName="AWSBackupDefaultServiceRole",
        AssumeRolePolicyDocument=json.dumps({"Version": "2012-10-17", "Statement": [statement]}),
    )


def test_the_runbook_takes_the_app_to_zero_stacks(account, handover, tmp_path):
    account.deploy(*WORKLOADS, addons=ADDONS)
    create_backup_role(account)
    bundle = handover.run()
    bundle.assert_ready()
    follow(account, bundle, tmp_path / "prod", "shop/prod")
    assert not [name for name in account.stack_names() if name.startswith("shop-prod")]
    assert not account.handlers("Delete")
