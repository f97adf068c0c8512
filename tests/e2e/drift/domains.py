"""Zones, records and certificates, from templates and from Copilot's custom resources."""

from collections.abc import Callable

from emulator.kinds import Json
from harness import Account
from harness.drift import MISSING, Edit

TRANSPARENCY = "CertificateTransparencyLoggingPreference"
Change = Callable[[Account, str], None]


def deploy(account: Account) -> None:
    account.deploy(
        "web",
        "gateway",
        "portal",
        domain="example.com",
        options=["cdn", "nlb-alias"],
        addons={"web": ["zone"]},
    )


def on_record(name: str, kind: str, action: str, edit: Callable[[Json], Json]) -> Change:
    def change(account: Account, _: str) -> None:
        for zone in account.collect("route53", "list_hosted_zones", "HostedZones"):
            listed = account["route53"].list_resource_record_sets(HostedZoneId=zone["Id"])
            for record in listed["ResourceRecordSets"]:
                is_apex = kind == "NS" and record["Name"] == zone["Name"]
                if (record["Name"], record["Type"]) == (f"{name}.", kind) and not is_apex:
                    changes = [{"Action": action, "ResourceRecordSet": edit(record)}]
                    account["route53"].change_resource_record_sets(
                        HostedZoneId=zone["Id"], ChangeBatch={"Changes": changes}
                    )

    return change


def delete(name: str, kind: str) -> Change:
    return on_record(name, kind, "DELETE", dict)


def lengthen(name: str, kind: str) -> Change:
    return on_record(name, kind, "UPSERT", lambda record: record | {"TTL": 900})


def retarget(name: str, **target: object) -> Change:
    return on_record(name, "A", "UPSERT", lambda r: r | {"AliasTarget": r["AliasTarget"] | target})


def comment(account: Account, zone: str) -> None:
    account["route53"].update_hosted_zone_comment(Id=zone, Comment="Edited")


def stop_logging(account: Account, arn: str) -> None:
    acm = account.client("acm", arn.split(":")[3])
    acm.update_certificate_options(CertificateArn=arn, Options={TRANSPARENCY: "DISABLED"})


def disassociate(account: Account, _: str) -> None:
    service = account.physical_id("shop-prod-portal/Service")
    account["apprunner"].disassociate_custom_domain(
        ServiceArn=service, DomainName="portal-prod.example.com"
    )


EDITS = [
    Edit(
        "AWS::Route53::HostedZone",
        "shop-prod/EnvironmentHostedZone",
        comment,
        "HostedZoneConfig.Comment",
    ),
    Edit(
        "AWS::Route53::RecordSet",
        "shop-prod-web/Wildcard",
        lengthen(r"\052.example.net", "CNAME"),
        "TTL",
    ),
    Edit(
        "AWS::Route53::RecordSetGroup",
        "shop-prod-web/Records",
        delete("example.net", "MX"),
        "RecordSets[example.net MX]",
    ),
    Edit(
        "AWS::CertificateManager::Certificate",
        "shop-prod-web/Certificate",
        stop_logging,
        TRANSPARENCY,
    ),
    Edit(
        "Custom::DNSDelegationFunction",
        "shop-prod/DelegateDNSAction",
        lengthen("prod.shop.example.com", "NS"),
        "RecordSets[prod.shop.example.com NS].TTL",
    ),
    Edit(
        "Custom::CertificateValidationFunction",
        "shop-prod/HTTPSCert",
        delete("_acme-challenge.web-prod.example.com", "CNAME"),
        "RecordSets[_acme-challenge.web-prod.example.com CNAME]",
    ),
    Edit(
        "Custom::CertificateReplicatorFunction",
        "shop-prod/CertificateReplicator",
        stop_logging,
        TRANSPARENCY,
    ),
    Edit(
        "Custom::CustomDomainFunction",
        "shop-prod/CustomDomainAction",
        retarget("web-prod.example.com", DNSName="other.example.org"),
        "RecordSets[web-prod.example.com A].AliasTarget.DNSName",
    ),
    Edit(
        "Custom::CustomDomainFunction", "shop-prod-portal/CustomDomainAction", disassociate, MISSING
    ),
    Edit(
        "Custom::NLBCertValidatorFunction",
        "shop-prod-gateway/NLBCertValidatorAction",
        stop_logging,
        TRANSPARENCY,
    ),
    Edit(
        "Custom::NLBCustomDomainFunction",
        "shop-prod-gateway/NLBCustomDomainAction",
        retarget("gateway.shop.example.com", EvaluateTargetHealth=False),
        "RecordSets[gateway.shop.example.com A].AliasTarget.EvaluateTargetHealth",
    ),
]
