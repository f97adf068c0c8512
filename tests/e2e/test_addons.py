"""Addons that people write: caches, APIs, web ACLs, search, dashboards, schedules, log filters."""

import base64
import re

from e2e.drift import addons as sample
from harness.bundle import describe
from harness.drift import MISSING

ENV, JOB = sample.ENV_STACK, sample.JOB


def address_of(bundle, selector):
    root, _, logical_id = selector.partition("/")
    [found] = [
        each["address"]
        for each in bundle.manifest["imports"]
        if each["stack"].startswith(f"{root}-AddonsStack") and each["logical_id"] == logical_id
    ]
    return found


def secrets(bundle):
    """The one variable to set: the text that a firewall rule searches for."""
    [warning] = bundle.findings("secret-variable")
    assert warning["logical_id"] == "Firewall"
    return dict.fromkeys(re.findall(r"variable (\w+)", warning["message"]), sample.TOKEN)


def planned(plan, bundle, selector):
    address = address_of(bundle, selector)
    [found] = [each for each in plan.json["resource_changes"] if each["address"] == address]
    return found["change"]["after"]


def test_addons_are_handed_off(account, handover, terraform):
    sample.deploy(account)
    bundle = handover.run()
    bundle.assert_ready()
    assert not bundle.findings("value-not-compared")
    for argument in (
        r"api_id += aws_apigatewayv2_api\.",
        r'target += "integrations/\$\{aws_apigatewayv2_integration\.',
        r"connection_id += aws_apigatewayv2_vpc_link\.",
        r"authorizer_id += aws_apigatewayv2_authorizer\.",
        r"subnet_group_name += aws_elasticache_subnet_group\.",
        r"parameter_group_name += aws_elasticache_parameter_group\.",
        r"web_acl_arn += aws_wafv2_web_acl\.",
        r"arn += aws_wafv2_ip_set\.",
        r"group_name += aws_scheduler_schedule_group\.",
    ):
        assert re.search(argument, bundle.hcl), argument

    workspace = terraform(bundle)
    plan = workspace.assert_pure_import(secrets(bundle))
    assert {address_of(bundle, edit.selector) for edit in sample.EDITS} <= set(plan.imports)
    handover("verify", "plan", plan.path, "--bundle", bundle.path, "--phase", "import")

    # An imported replication group must not have its authentication modified:
    # https://github.com/hashicorp/terraform-provider-aws/issues/42372
    assert planned(plan, bundle, f"{ENV}/Rankings")["user_group_ids"] == ["readers"]
    for name in ("Rankings", "Sessions"):
        group = planned(plan, bundle, f"{ENV}/{name}")
        assert not group["auth_token"] and not group["auth_token_update_strategy"]
    assert "auth_token" not in bundle.hcl and "master_user" not in bundle.hcl
    for token in (sample.TOKEN.encode(), base64.b64encode(sample.TOKEN.encode())):
        assert not [name for name, data in bundle.files().items() if token in data]

    account.calls(reset=True)
    workspace.apply()
    assert not [call for call in account.calls()["operations"] if ":Modify" in call]
    handover("retain", "--bundle", bundle.path, "--yes")
    account.teardown("prod").assert_nothing_lost()
    workspace.assert_empty(secrets(bundle))


def test_accepted_drift_is_imported_as_it_is(account, handover, terraform):
    sample.deploy(account)
    edits = [edit for edit in sample.EDITS if MISSING not in edit.paths]
    for edit in edits:
        edit.change(account, account.physical_id(edit.selector))
    selectors = sorted({edit.selector for edit in edits})
    bundle = handover.run(*(part for name in selectors for part in ("--accept-drift", name)))
    bundle.assert_ready()
    plan = terraform(bundle).assert_pure_import(secrets(bundle))
    assert planned(plan, bundle, f"{ENV}/Sessions")["node_type"] == "cache.t4g.medium"


def test_what_terraform_would_undo_blocks(account, handover):
    sample.deploy(account)
    account["elasticache"].modify_replication_group(
        ReplicationGroupId=account.physical_id(f"{ENV}/Sessions"), CacheNodeType="cache.m7g.large"
    )
    acl = account.physical_id(f"{JOB}/Firewall")

    def blockers():
        bundle = handover.run("--accept-drift", f"{JOB}/Firewall")
        return {each["logical_id"]: describe([each]) for each in bundle.blockers}

    def exclude(rules):
        group = rules["common"]["Statement"]["ManagedRuleGroupStatement"]
        group["ExcludedRules"] = [{"Name": "NoUserAgent_HEADER"}]

    sample.edit_rules(account, acl, exclude)
    found = blockers()
    assert found.keys() == {"Sessions", "Firewall"}
    assert "maintenance window" in found["Sessions"]
    assert "RuleActionOverrides" in found["Firewall"]

    def nest_deeper(rules):
        del rules["common"]
        rules["admin"]["Statement"] = {"NotStatement": {"Statement": rules["admin"]["Statement"]}}

    sample.edit_rules(account, acl, nest_deeper)
    assert "OrStatement is not supported" in blockers()["Firewall"]
