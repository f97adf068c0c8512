"""Step Functions."""

from ministack.services.cloudformation import provisioners

from emulator.kinds import Created, Json
from emulator.shim import call, generated_name, provisions


@provisions("AWS::StepFunctions::StateMachine")
def _create_state_machine(logical_id: str, properties: Json, stack: str) -> Created:
    name = properties.get("StateMachineName") or generated_name(stack, logical_id, 80)
    arn = call(
        "stepfunctions",
        "CreateStateMachine",
        properties,
        Name=name,
        Type=properties.get("StateMachineType"),
        Definition=provisioners._sfn_definition(properties),
    )["stateMachineArn"]
    return arn, provisioners._sfn_attrs(arn, name)
