"""Nested stacks as ordinary stacks.

ministack's own ignore DeletionPolicy when the parent goes, and lose attributes and exports.
"""

from botocore.exceptions import ClientError
from ministack.services.cloudformation import _stacks

from emulator.aws import outputs, parameter_list
from emulator.kinds import Created, Json
from emulator.shim import aws, generated_name, provisions


def _request(properties: Json, parent: Json) -> Json:
    return {
        "TemplateURL": properties["TemplateURL"],
        "Parameters": parameter_list(properties.get("Parameters", {})),
        "Tags": [tag for tag in properties.get("Tags", []) if not tag["Key"].startswith("aws:")],
        "Capabilities": parent.get("Capabilities", []),
    }


def _result(stack_id: str, status: str) -> Created:
    made = outputs(aws.settle(stack_id, status))
    return stack_id, {f"Outputs.{key}": value for key, value in made.items()}


def _update(stack_id: str, _old: Json, properties: Json, parent_name: str) -> Created:
    try:
        request = _request(properties, _stacks[parent_name])
        aws["cloudformation"].update_stack(StackName=stack_id, **request)
    except ClientError as error:
        if "No updates" not in str(error):
            raise
        return _result(stack_id, _stacks[stack_id.split("/")[1]]["StackStatus"])
    return _result(stack_id, "UPDATE_COMPLETE")


def _delete(stack_id: str, _properties: Json) -> None:
    aws["cloudformation"].delete_stack(StackName=stack_id)
    aws.settle(stack_id, "DELETE_COMPLETE")


@provisions("AWS::CloudFormation::Stack", update=_update, delete=_delete)
def _create(logical_id: str, properties: Json, parent_name: str) -> Created:
    parent, name = _stacks[parent_name], generated_name(parent_name, logical_id)
    created = aws["cloudformation"].create_stack(StackName=name, **_request(properties, parent))
    _stacks[name].update(ParentId=parent["StackId"], RootId=parent.get("RootId", parent["StackId"]))
    if "RoleARN" in parent:
        _stacks[name]["RoleARN"] = parent["RoleARN"]
    return _result(created["StackId"], "CREATE_COMPLETE")
