"""EventBridge Scheduler: a stack's schedule keeps all its settings, and gets AWS's defaults."""

from datetime import datetime

from emulator.kinds import Created, Json
from emulator.shim import call, generated_name, provisions

_RETRIES = {"MaximumEventAgeInSeconds": 86400, "MaximumRetryAttempts": 185}


@provisions("AWS::Scheduler::Schedule")
def _create_schedule(logical_id: str, properties: Json, stack: str) -> Created:
    name = properties.get("Name") or generated_name(stack, logical_id, 64)
    target = dict(properties["Target"])
    target["RetryPolicy"] = _RETRIES | target.get("RetryPolicy", {})
    if task := target.get("EcsParameters"):
        target["EcsParameters"] = {"TaskCount": 1} | task
    dates = {
        key: datetime.fromisoformat(str(properties[key]))
        for key in properties.keys() & {"StartDate", "EndDate"}
    }
    made = call("scheduler", "CreateSchedule", properties, Name=name, Target=target, **dates)
    return name, {"Arn": made["ScheduleArn"]}
