"""CloudWatch Logs: a subscription filter returns only the settings that it has, and all of them."""

from ministack.services import cloudwatch_logs

from emulator.kinds import Json
from emulator.shim import amends


@amends("AWS::Logs::SubscriptionFilter")
def _complete_filter(name: str, properties: Json, _attributes: Json) -> None:
    stored = cloudwatch_logs._log_groups[properties["LogGroupName"]]["subscriptionFilters"][name]
    if fields := properties.get("EmitSystemFields"):
        stored["emitSystemFields"] = fields
    if not stored["roleArn"]:
        del stored["roleArn"]
