"""EventBridge: CloudFormation calls the API, so buses and targets come back in the API's shape."""

from ministack.services import eventbridge

from emulator import wire
from emulator.kinds import Json
from emulator.shim import amends, call


@amends("AWS::Events::EventBus")
def _complete_bus(name: str, properties: Json, _attributes: Json) -> None:
    call("events", "UpdateEventBus", properties, Name=name)
    if policy := properties.get("Policy"):
        eventbridge._event_bus_policies[name] = policy


@amends("AWS::Events::Rule", tagged=True)
def _conform_targets(name: str, properties: Json, _attributes: Json) -> None:
    bus = properties.get("EventBusName", "default").split(":event-bus/")[-1]
    shape = wire.model("events").shape_for("Target")
    targets = eventbridge._targets[eventbridge._rule_key(name, bus)]
    for index, target in enumerate(targets):
        if task := target.get("EcsParameters"):
            renamed = {
                "Tags": task.get("TagList"),
                "PlacementStrategy": task.get("PlacementStrategies"),
            }
            target = target | {"EcsParameters": {"TaskCount": 1} | task | renamed}
        targets[index] = wire.conform(target, shape)
