"""Zones, certificates, CloudFront and App Runner, with what Copilot's custom resources made."""

from e2e.drift import app_runner, cloudfront, domains
from harness import add_resources, replace

RECORD = "aws_route53_record"
OTHER_ACCOUNT = "210987654321"


def records(bundle):
    """The name and type of each imported record."""
    imports = bundle.manifest["imports"]
    return [i["id"].partition("_")[2] for i in imports if i["address"].startswith(f"{RECORD}.")]


def paths(findings):
    return {finding["path"] for finding in findings}


def test_a_domain_is_handed_off_with_all_that_serves_it(account, handover, terraform):
    account.deploy(
        "web",
        "gateway",
        "portal",
        "site",
        domain="example.com",
        options=["cdn", "nlb-alias"],
        addons={"web": ["zone"], "site": ["cdn"]},
    )
    handover.run(out="untouched").assert_ready()
    edits = [*domains.EDITS, *cloudfront.EDITS]
    edits = [edit for edit in edits if edit.change is not domains.disassociate]
    for edit in edits:
        edit.change(account, account.physical_id(edit.selector))
    bundle = handover.run(*(f"--accept-drift={edit.selector}" for edit in edits))
    bundle.assert_ready()

    assert sorted(
        name for name in records(bundle) if ".example.com" in name and name[0] != "_"
    ) == [
        "gateway.shop.example.com_A",
        "portal-prod.example.com_CNAME",
        "prod.shop.example.com_NS",
        "site-prod.shop.example.com_A",
        "web.prod.shop.example.com_A",
    ]
    assert paths(bundle.findings("record-owned-elsewhere")) == {
        "RecordSets[web-prod.example.com A]"
    }
    assert records(bundle).count("_acme-challenge.prod.shop.example.com_CNAME") == 1
    assert records(bundle).count("_acme-challenge.example.net_CNAME") == 1
    assert len(bundle.addresses("shop-prod-portal/CustomDomainAction")) == 4
    replica = account.physical_id("shop-prod/CertificateReplicator")
    assert f"{replica}@us-east-1" in {each["id"] for each in bundle.manifest["imports"]}
    for reference in (
        "aws_acm_certificate.prod_certificate_replicator.arn",
        "aws_apprunner_service.prod_portal_service.service_url",
        "aws_cloudfront_distribution.prod_site_cloud_front_distribution.domain_name",
        "aws_route53_zone.prod_environment_hosted_zone.zone_id",
    ):
        assert reference in bundle.hcl
    assert bundle.resource_fates["shop-prod-site/CopyAssetsStateMachine"] == "import"
    assert bundle.resource_fates["shop-prod-site/TriggerStateMachineAction"] == "leftover"

    workspace = terraform(bundle)
    workspace.assert_pure_import()
    workspace.assert_formatted()
    workspace.apply()
    account.patch(bundle.retain).assert_only_policies()
    account.teardown("prod").assert_nothing_lost()
    # Nothing differs but the new image.
    image = "123456789123.dkr.ecr.us-west-2.amazonaws.com/shop/portal:v2"
    plan = workspace.plan({"prod_portal_image": image})
    changed = {address: [*change.attributes] for address, change in plan.changes.items()}
    assert not plan.imports
    assert changed == {
        "aws_apprunner_service.prod_portal_service": [
            "source_configuration[0].image_repository[0].image_identifier"
        ]
    }


def test_private_names_are_imported_and_ci_can_own_the_image(account, handover, terraform):
    scaled = "      AutoScalingConfigurationArn: !Sub arn:aws:apprunner:${AWS::Region}"
    scaled += ":${AWS::AccountId}:autoscalingconfiguration/busy/1\n      InstanceConfiguration:"
    account.deploy(
        "portal",
        "internal",
        options=["private-portal"],
        edit={
            "env": add_resources(app_runner.SCALING),
            "portal": replace("      InstanceConfiguration:", scaled),
        },
    )
    bundle = handover.run("--revisions", "ci")
    bundle.assert_ready()
    assert records(bundle) == ["internal.prod.shop.internal_A"]
    assert "aws_apprunner_auto_scaling_configuration_version.prod_scaling.arn" in bundle.hcl

    service = account.physical_id("shop-prod-portal/Service")
    runner = account["apprunner"]
    source = runner.describe_service(ServiceArn=service)["Service"]["SourceConfiguration"]
    source["ImageRepository"]["ImageIdentifier"] += "-from-ci"
    runner.update_service(ServiceArn=service, SourceConfiguration=source)
    terraform(bundle).assert_pure_import()


def test_two_environments_never_both_own_a_record(account, handover):
    """Both certificates name one validation record, and the later deploy took the alias."""
    account.deploy("web", domain="example.com")
    shared = replace("web-test.example.com", "web-prod.example.com")
    account.deploy("web", env="test", edit={"web": shared})
    validation = "_acme-challenge.web-prod.example.com_CNAME"

    taken = handover.run(out="taken").blockers
    assert paths(taken) == {"RecordSets[web-prod.example.com A].AliasTarget.DNSName"}
    prod = handover.run("--accept-drift", "shop-prod/CustomDomainAction", out="prod")
    test = handover.run(env="test", out="test")
    for bundle in (prod, test):
        bundle.assert_ready()
        assert "_acme" not in str(bundle.manifest["cleanup"])
    assert not {*records(prod)} & {*records(test)}
    assert validation in records(prod)
    assert "web-prod.example.com_A" in records(test)
    [finding] = test.findings("record-owned-elsewhere")
    assert "shop/prod" in finding["message"]

    account.patch(prod.retain)
    account.teardown("prod").assert_nothing_lost()
    assert records(handover.run(env="test", out="later")) == records(test)


def test_a_record_in_the_apps_account_is_named_and_not_imported(account, handover):
    role = f"arn:aws:iam::{OTHER_ACCOUNT}:role/shop-DNSDelegationRole"
    account.deploy("web", domain="example.com", parameters={"env": {"AppDNSDelegationRole": role}})
    bundle = handover.run()
    bundle.assert_ready()
    named = bundle.findings("record-in-other-account", severity="warning")
    assert paths(named) == {
        "RecordSets[_acme-challenge.web-prod.example.com CNAME]",
        "RecordSets[prod.shop.example.com NS]",
        "RecordSets[web-prod.example.com A]",
    }
    assert all(OTHER_ACCOUNT in finding["message"] for finding in named)
    assert sorted(records(bundle)) == [
        "_acme-challenge.prod.shop.example.com_CNAME",
        "_acme-challenge.web.prod.shop.example.com_CNAME",
        "web.prod.shop.example.com_A",
    ]


def test_a_record_is_found_in_a_long_zone_that_has_a_namesake(account, handover):
    account.deploy("web", domain="example.com")
    route53 = account["route53"]
    [root] = [z["Id"] for z in route53.list_hosted_zones()["HostedZones"] if z["Name"][0] == "e"]
    filler = {"Type": "A", "TTL": 60, "ResourceRecords": [{"Value": "192.0.2.1"}]}
    changes = [
        {"Action": "CREATE", "ResourceRecordSet": filler | {"Name": f"a{number}.example.com"}}
        for number in range(350)
    ]
    route53.change_resource_record_sets(HostedZoneId=root, ChangeBatch={"Changes": changes})
    route53.create_hosted_zone(Name="example.com", CallerReference="namesake")
    bundle = handover.run()
    bundle.assert_ready()
    ids = {each["id"] for each in bundle.manifest["imports"]}
    assert f"{root.rpartition('/')[2]}_web-prod.example.com_A" in ids


def test_a_distribution_setting_that_terraform_would_reset_blocks(account, handover):
    account.deploy("site", addons={"site": ["cdn"]})

    def slow_bucket(config):
        config["Origins"]["Items"][0]["S3OriginConfig"]["OriginReadTimeout"] = 60

    edits = {
        "CloudFrontDistribution": cloudfront.edit_config("Distribution", slow_bucket),
        "Downloads": cloudfront.set_config("Distribution", ViewerMtlsConfig={"Mode": "required"}),
    }
    for logical_id, change in edits.items():
        change(account, account.physical_id(f"shop-prod-site/{logical_id}"))
    bundle = handover.run(*(f"--accept-drift=shop-prod-site/{name}" for name in edits))
    messages = {each["logical_id"]: each["message"] for each in bundle.blockers}
    assert messages.keys() == edits.keys()
    assert "OriginReadTimeout" in messages["CloudFrontDistribution"]
    assert "ViewerMtlsConfig" in messages["Downloads"]
