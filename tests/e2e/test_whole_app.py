"""Every workload type at once, through the deployed workflow with its roles enforced."""

import pytest

from harness import Bundle, sample
from harness.workflow import Workflow


@pytest.mark.enforce_roles
def test_every_workload_type_imports_purely(account, handover, terraform):
    names = sample.workload_names()
    account.deploy(
        *names,
        domain="example.com",
        options=["access-logs", "cdn", "flow-logs", "nlb-alias", "plain-http", "private-portal"],
        addons={"api": ["table", "aurora"]},
    )
    output = Workflow(account).run({"app": "shop", "env": "prod"})
    assert output["verdict"] == "ready", output["blockers"]

    handover("pull", "--app", "shop", "--env", "prod", "--out", "pulled")
    bundle = Bundle(handover.folder / "pulled")
    assert {f"shop-prod-{name}" for name in names} < set(bundle.stack_fates)
    assert not bundle.findings("drift", "drift-accepted")
    assert bundle.files("terraform") == handover.run().files("terraform")
    workspace = terraform(bundle)
    workspace.assert_formatted()
    assert len(workspace.assert_pure_import().imports) == output["counts"]["imports"]
