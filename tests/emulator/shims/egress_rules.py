"""AWS::EC2::SecurityGroupEgress, which ministack's CloudFormation lacks."""

from emulator.kinds import Created, Json
from emulator.shim import aws, call, provisions


def _revoke(rule_id: str, properties: Json) -> None:
    aws["ec2"].revoke_security_group_egress(
        GroupId=properties["GroupId"], SecurityGroupRuleIds=[rule_id]
    )


@provisions("AWS::EC2::SecurityGroupEgress", delete=_revoke)
def _authorize(_logical_id: str, properties: Json, _stack: str) -> Created:
    """The first rule that a template declares replaces the group's allow-all rule."""
    of_group = [{"Name": "group-id", "Values": [properties["GroupId"]]}]
    for old in aws["ec2"].describe_security_group_rules(Filters=of_group)["SecurityGroupRules"]:
        if old["IsEgress"] and (old["IpProtocol"], old.get("CidrIpv4")) == ("-1", "0.0.0.0/0"):
            _revoke(old["SecurityGroupRuleId"], properties)
    rule = properties | {"IpProtocol": str(properties["IpProtocol"]).lower()}
    if group := rule.get("DestinationSecurityGroupId"):
        rule["UserIdGroupPairs"] = [{"GroupId": group, "Description": rule.get("Description")}]
    else:
        rule["IpRanges"] = [properties]
    request = {"GroupId": rule["GroupId"], "IpPermissions": [rule]}
    made = call("ec2", "AuthorizeSecurityGroupEgress", request)["SecurityGroupRules"][0]
    return made["SecurityGroupRuleId"], {"Id": made["SecurityGroupRuleId"]}
