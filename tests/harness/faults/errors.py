"""Error responses, with the status, code and envelope that each service uses."""

import json

import cbor2

from harness.faults.proxy import Fault, Forward, Reply, Request

# By service, or else by protocol, or else under "".
Error = dict[str, tuple[int, str]]

THROTTLED: Error = {
    "ec2": (503, "RequestLimitExceeded"),
    "s3": (503, "SlowDown"),
    "json": (400, "ThrottlingException"),
    "rest-json": (429, "TooManyRequestsException"),
    "": (400, "Throttling"),
}
SERVER_ERROR: Error = {
    "s3": (500, "InternalError"),
    "json": (503, "ServiceUnavailable"),
    "": (500, "InternalFailure"),
}
DENIED: Error = {
    "ec2": (403, "UnauthorizedOperation"),
    "sns": (403, "AuthorizationError"),
    "json": (400, "AccessDeniedException"),
    "rest-json": (403, "AccessDeniedException"),
    "": (403, "AccessDenied"),
}
EXPIRED: Error = {
    "ec2": (400, "RequestExpired"),
    "s3": (400, "ExpiredToken"),
    "json": (400, "ExpiredTokenException"),
    "rest-json": (403, "ExpiredTokenException"),
    "": (403, "ExpiredToken"),
}


def refuse(request: Request, error: Error) -> Reply:
    status, code = error.get(request.service) or error.get(request.protocol) or error[""]
    headers = {}
    document = {"__type": code, "message": "injected"}
    detail = f"<Error><Code>{code}</Code><Message>injected</Message></Error>"
    match request.protocol:
        case "cbor":
            headers["smithy-protocol"] = "rpc-v2-cbor"
            body = cbor2.dumps(document)
        case "json" | "rest-json":
            headers["x-amzn-errortype"] = code
            body = json.dumps(document).encode()
        case "ec2":
            body = f"<Response><Errors>{detail}</Errors></Response>".encode()
        case _ if request.service == "s3":
            body = detail.encode()
        case _:
            body = f"<ErrorResponse>{detail}</ErrorResponse>".encode()
    return Reply(status, headers, b"" if request.method == "HEAD" else body)


def only(name: str, error: Error) -> Fault:
    """Refuse one operation, and forward the others."""

    def fault(request: Request, forward: Forward) -> Reply:
        return refuse(request, error) if request.name == name else forward(request)

    return fault
