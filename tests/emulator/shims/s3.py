"""The bucket configurations that ministack lacks, or does not return as they were sent."""

import re
import uuid

from ministack.services import s3

from emulator.kinds import Fields, Function, Json, Response
from emulator.shim import wraps

_XML = {"Content-Type": "application/xml"}
_MINIMUM_SIZE = "x-amz-transition-default-minimum-object-size"
# The query key of each kind of named configuration, and the root of its listing.
_LISTINGS = {
    "analytics": "ListBucketAnalyticsConfigurationResult",
    "intelligent-tiering": "ListBucketIntelligentTieringConfigurationsOutput",
    "inventory": "ListInventoryConfigurationsResult",
    "metrics": "ListMetricsConfigurationsResult",
}

_lifecycles: dict[str, Response] = {}
_named: dict[tuple[str, str], dict[str, bytes]] = {}
_abac: dict[str, bytes] = {}


@wraps(s3, "_dispatch")
def _dispatch(
    original: Function,
    method: str,
    bucket: str,
    key: str,
    headers: Json,
    body: bytes,
    query: Fields,
) -> Response:
    if key or bucket not in s3._buckets:
        return original(method, bucket, key, headers, body, query)
    if kind := next((kind for kind in _LISTINGS if kind in query), None):
        return _serve_named(method, bucket, kind, s3._qp(query, "id"), body)
    if "abac" in query:
        if method == "PUT":
            _abac[bucket] = body
            return 200, {}, b""
        return (
            200,
            dict(_XML),
            _abac.get(bucket, b"<AbacStatus><Status>Disabled</Status></AbacStatus>"),
        )
    response = original(method, bucket, key, headers, body, query)
    if "lifecycle" in query and response[0] == 200:
        if method == "GET":
            return _lifecycles[bucket]
        size = headers.get(_MINIMUM_SIZE, "all_storage_classes_128K")
        _lifecycles[bucket] = 200, _XML | {_MINIMUM_SIZE: size}, _as_stored(body)
    return response


def _as_stored(lifecycle: bytes) -> bytes:
    """S3 names each rule that has no ID, and adds milliseconds to dates."""

    def with_id(rule: re.Match[bytes]) -> bytes:
        name = b"" if b"<ID>" in rule[1] else b"<ID>%s</ID>" % uuid.uuid4().hex.encode()
        return b"<Rule>%s%s</Rule>" % (name, rule[1])

    lifecycle = lifecycle.replace(b":00Z</Date>", b":00.000Z</Date>")
    return re.sub(rb"<Rule>(.*?)</Rule>", with_id, lifecycle, flags=re.DOTALL)


def _serve_named(method: str, bucket: str, kind: str, name: str, body: bytes) -> Response:
    stored = _named.setdefault((bucket, kind), {})
    if method == "PUT":
        stored[name] = body
        return 200, {}, b""
    if not name:
        root, items = _LISTINGS[kind].encode(), b"".join(stored.values())
        return 200, dict(_XML), b"<%s>%s<IsTruncated>false</IsTruncated></%s>" % (root, items, root)
    if name not in stored:
        return s3._error("NoSuchConfiguration", "The configuration does not exist.", 404)
    if method == "DELETE":
        del stored[name]
        return 204, {}, b""
    return 200, dict(_XML), stored[name]
