"""Private hosted zones, record set groups, and the way Route 53 spells names."""

import uuid

from ministack.services import route53

from emulator.kinds import Created, Function, Json
from emulator.shim import call, generated_name, provisions, wraps


@wraps(route53, "_normalise_name")
def _as_stored(original: Function, name: str) -> str:
    """Names are kept in lower case, and an asterisk as its octal code."""
    return original(name).lower().replace("*", r"\052")


@wraps(route53, "_parse_record_set")
def _with_lower_case_target(original: Function, element: object) -> Json:
    record = original(element)
    if alias := record.get("AliasTarget"):
        alias["DNSName"] = alias["DNSName"].lower()
    return record


@provisions("AWS::Route53::HostedZone")
def _create_zone(_logical_id: str, properties: Json, _stack: str) -> Created:
    vpc = properties.get("VPCs", [None])[0]
    config = properties.get("HostedZoneConfig", {}) | {"PrivateZone": bool(vpc)}
    extra = {"VPC": vpc, "HostedZoneConfig": config, "CallerReference": uuid.uuid4().hex}
    made = call("route53", "CreateHostedZone", properties | extra)
    zone = made["HostedZone"]["Id"].rpartition("/")[2]
    if tags := properties.get("HostedZoneTags"):
        target = {"ResourceType": "hostedzone", "ResourceId": zone}
        call("route53", "ChangeTagsForResource", target, AddTags=tags)
    return zone, {"Id": zone, "NameServers": made.get("DelegationSet", {}).get("NameServers", [])}


def _change_records(verb: str, properties: Json) -> None:
    changes = []
    for given in properties["RecordSets"]:
        record = dict(given)
        if "ResourceRecords" in given:
            record["ResourceRecords"] = [{"Value": value} for value in given["ResourceRecords"]]
        if alias := given.get("AliasTarget"):
            target = f"{alias['DNSName'].rstrip('.').lower()}."
            record["AliasTarget"] = {"EvaluateTargetHealth": False, **alias, "DNSName": target}
        changes.append({"Action": verb, "ResourceRecordSet": record})
    call("route53", "ChangeResourceRecordSets", properties, ChangeBatch={"Changes": changes})


def _replace_records(physical_id: str, old: Json, new: Json, _stack: str) -> Created:
    _change_records("DELETE", old)
    _change_records("CREATE", new)
    return physical_id, {}


@provisions(
    "AWS::Route53::RecordSetGroup",
    update=_replace_records,
    delete=lambda _id, properties: _change_records("DELETE", properties),
)
def _create_records(logical_id: str, properties: Json, stack: str) -> Created:
    _change_records("CREATE", properties)
    return generated_name(stack, logical_id), {}
