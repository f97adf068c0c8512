"""SNS and SQS."""

from urllib.parse import parse_qs
from xml.sax.saxutils import escape

from ministack.services import sns, sqs

from emulator.kinds import Created, Fields, Function, Json, Response
from emulator.settings import REGION
from emulator.shim import call, generated_name, provisions, wraps


@wraps(sqs, "_queue_url_for_account")
def _queue_url(_original: Function, account: str, name: str) -> str:
    """A queue's URL is its physical ID and its import ID, so it has AWS's form."""
    return f"https://sqs.{REGION}.amazonaws.com/{account}/{name}"


def _except(properties: Json, *names: str) -> Json:
    return {key: value for key, value in properties.items() if key not in names}


@provisions("AWS::SNS::Topic")
def _create_topic(logical_id: str, properties: Json, stack: str) -> Created:
    name = properties.get("TopicName") or generated_name(stack, logical_id)
    attributes = _except(properties, "TopicName", "Tags", "Subscription", "DeliveryStatusLogging")
    for logging in properties.get("DeliveryStatusLogging", []):
        protocol = logging["Protocol"]
        start = {"http/s": "HTTP", "sqs": "SQS"}.get(protocol, protocol.title())
        attributes |= {start + key: value for key, value in _except(logging, "Protocol").items()}
    arn = call("sns", "CreateTopic", properties, Name=name, Attributes=attributes)["TopicArn"]
    for subscription in properties.get("Subscription", []):
        call("sns", "Subscribe", subscription, TopicArn=arn)
    return arn, {"TopicArn": arn, "TopicName": name}


@provisions("AWS::SNS::Subscription")
def _subscribe(_logical_id: str, properties: Json, _stack: str) -> Created:
    attributes = _except(properties, "TopicArn", "Protocol", "Endpoint", "Region")
    made = call("sns", "Subscribe", properties, Attributes=attributes, ReturnSubscriptionArn=True)
    return made["SubscriptionArn"], {"Arn": made["SubscriptionArn"]}


@wraps(sns, "_subscribe")
def _default_filter_scope(original: Function, fields: Fields) -> Response:
    """A filter applies to message attributes unless it says otherwise."""
    response = original(fields)
    for subscription in sns._topics.get(sns._p(fields, "TopicArn"), {}).get("subscriptions", []):
        if subscription["attributes"].get("FilterPolicy"):
            subscription["attributes"].setdefault("FilterPolicyScope", "MessageAttributes")
    return response


@wraps(sns, "handle_request")
async def _serve_data_protection(
    original: Function, method: str, path: str, headers: Json, body: bytes, query: Fields
) -> Response:
    fields = parse_qs(body.decode(errors="replace"))
    if fields.get("Action") != ["GetDataProtectionPolicy"]:
        return await original(method, path, headers, body, query)
    topic, error = sns._get_topic(fields["ResourceArn"][0], "sns:GetDataProtectionPolicy")
    if error:
        return error
    policy = escape(topic["attributes"].get("DataProtectionPolicy", ""))
    result = f"<DataProtectionPolicy>{policy}</DataProtectionPolicy>"
    result = f"<GetDataProtectionPolicyResult>{result}</GetDataProtectionPolicyResult>"
    return sns._xml(200, "GetDataProtectionPolicyResponse", result)
