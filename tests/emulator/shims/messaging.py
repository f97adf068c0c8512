"""SNS, SQS and EventBridge."""

from ministack.services import sqs

from emulator.kinds import Created, Function, Json
from emulator.settings import REGION
from emulator.shim import call, generated_name, inherit_stack_tags, provisions, wraps

inherit_stack_tags("AWS::Events::Rule")


@wraps(sqs, "_queue_url_for_account")
def _queue_url(_original: Function, account: str, name: str) -> str:
    """A queue's URL is its physical ID and its import ID, so it has AWS's form."""
    return f"https://sqs.{REGION}.amazonaws.com/{account}/{name}"


def _except(properties: Json, *names: str) -> Json:
    return {key: value for key, value in properties.items() if key not in names}


@provisions("AWS::SNS::Topic")
def _create_topic(logical_id: str, properties: Json, stack: str) -> Created:
    name = properties.get("TopicName") or generated_name(stack, logical_id)
    attributes = _except(properties, "TopicName", "Tags", "Subscription")
    arn = call("sns", "CreateTopic", properties, Name=name, Attributes=attributes)["TopicArn"]
    for subscription in properties.get("Subscription", []):
        call("sns", "Subscribe", subscription, TopicArn=arn)
    return arn, {"TopicArn": arn, "TopicName": name}


@provisions("AWS::SNS::Subscription")
def _subscribe(_logical_id: str, properties: Json, _stack: str) -> Created:
    attributes = _except(properties, "TopicArn", "Protocol", "Endpoint", "Region")
    made = call("sns", "Subscribe", properties, Attributes=attributes, ReturnSubscriptionArn=True)
    return made["SubscriptionArn"], {"Arn": made["SubscriptionArn"]}
