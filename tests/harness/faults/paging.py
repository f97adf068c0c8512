"""Cut the emulator's answers into other pages, for any operation that botocore says has them."""

import functools
import json
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any
from xml.etree import ElementTree

import botocore.session
import cbor2
from botocore.exceptions import DataNotFoundError

from harness.faults.proxy import Forward, Reply, Request

# Gives the positions of each page's items, from the number of items.
Layout = Callable[[int], list[range]]
# The name on the wire and the shape of each member, from the outermost.
_Path = list[tuple[str, Any]]
_TOKEN = re.compile(rb"page[0-9a-f]{24}")
_TOKEN_MEMBERS = ("NextToken", "nextToken", "NextMarker", "Marker")
_IDENTIFIER = re.compile(rb"&([A-Za-z]+?)(?:Id|Arn|Name|Identifier)s?(?:\.member)?(?:\.1)?=")
_SEARCHES = {"apprunner:DescribeCustomDomains"}  # may end at the page that has what they seek
_SESSION = botocore.session.Session()


def one_item_per_page(count: int) -> list[range]:
    return [range(index, index + 1) for index in range(max(count, 1))]


def empty_pages(count: int) -> list[range]:
    return [range(0), range(count), range(0)]


@dataclass(frozen=True)
class _Paging:
    """Where things are in an answer."""

    lists: list[_Path]
    token: _Path
    more: _Path


class Pager:
    """A fault. `paged` names the operations that it gave a token, and `unread` is what was left."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.paged: set[str] = set()
        self._pages: dict[bytes, tuple[str, Reply]] = {}

    @property
    def unread(self) -> set[str]:
        return {name for name, _ in self._pages.values()} - _SEARCHES

    def __call__(self, request: Request, forward: Forward) -> Reply:
        if token := _TOKEN.search(request.target.encode() + request.body):
            return self._pages.pop(token[0])[1]
        if request.name == "route53:ListResourceRecordSets":
            # It continues from a record's name, not from a token.
            target = re.sub(r"&?maxitems=\d+", "", request.target)
            target += "&maxitems=1" if "?" in target else "?maxitems=1"
            return forward(replace(request, target=target))
        reply = forward(request)
        paging = _paging(request.model, request.name.partition(":")[2])
        if reply.status != 200 or paging is None or _is_lookup(request):
            return reply
        document = _Xml if request.protocol in ("query", "ec2", "rest-xml") else _Tree
        count = document(request, reply.body).keep(paging, None)
        headers = {k: v for k, v in reply.headers.items() if k != "x-amz-crc32"}
        following = None
        for positions in reversed(self.layout(count)):
            page = document(request, reply.body)
            page.keep(paging, positions)
            if following:
                name = f"page{secrets.token_hex(12)}"
                self._pages[name.encode()] = request.name, following
                self.paged.add(request.name)
                page.put(paging.token, name)
                if paging.more:
                    page.put(paging.more, True)
            following = Reply(200, headers, page.dump())
        return following or reply


def _is_lookup(request: Request) -> bool:
    """`DescribeVpcs` with `VpcId.1` and its like have one page: AWS takes no page size there."""
    if request.protocol not in ("query", "ec2"):
        return False
    stems = (stem.decode() for stem in _IDENTIFIER.findall(request.body))
    return any(re.search(f":Describe.*{stem}(e?s)$", request.name) for stem in stems)


@functools.cache
def _paging(model: Any, operation: str) -> _Paging | None:
    output = model.operation_model(operation).output_shape
    try:
        config = _SESSION.get_paginator_model(model.service_name).get_paginator(operation)
    except (ValueError, DataNotFoundError):
        members = output.members if output else {}
        config = {
            "output_token": next((name for name in _TOKEN_MEMBERS if name in members), None),
            "result_key": [name for name, shape in members.items() if shape.type_name == "list"],
        }
    if not config["output_token"]:
        return None

    def path(expression: str) -> _Path:
        shape, steps = output, []
        for name in filter(None, expression.split(".")):
            shape = shape.members[name]
            steps.append((shape.serialization.get("name", name), shape))
        return steps

    keys = config["result_key"]
    lists = [path(key) for key in ([keys] if isinstance(keys, str) else keys)]
    return _Paging(
        [each for each in lists if each[-1][1].type_name == "list"],
        path(config["output_token"].partition(" ")[0]),
        path(config.get("more_results", "")),
    )


class _Tree:
    """A JSON or CBOR answer."""

    def __init__(self, request: Request, body: bytes) -> None:
        self.is_cbor = request.protocol == "cbor"
        self.root = cbor2.loads(body) if self.is_cbor else json.loads(body or "{}")

    def keep(self, paging: _Paging, positions: range | None) -> int:
        """Drop the items at other positions, and count them all."""
        count = 0
        for path in paging.lists:
            items = self._parent(path).get(path[-1][0]) or []
            if positions is not None:
                self.put(path, [item for at, item in enumerate(items, count) if at in positions])
            count += len(items)
        return count

    def put(self, path: _Path, value: object) -> None:
        self._parent(path)[path[-1][0]] = value

    def dump(self) -> bytes:
        if self.is_cbor:
            return cbor2.dumps(self.root, datetime_as_timestamp=True)
        return json.dumps(self.root).encode()

    def _parent(self, path: _Path) -> Any:
        node = self.root
        for name, _ in path[:-1]:
            node = node.setdefault(name, {})
        return node


class _Xml:
    """An XML answer, with the methods of `_Tree`."""

    def __init__(self, request: Request, body: bytes) -> None:
        self.document = ElementTree.fromstring(re.sub(rb' xmlns="[^"]*"', b"", body))
        result = self.document.find(f"{request.name.partition(':')[2]}Result")
        self.root = self.document if result is None else result

    def keep(self, paging: _Paging, positions: range | None) -> int:
        count = 0
        for path in paging.lists:
            name, shape = path[-1]
            is_flat = shape.serialization.get("flattened")
            holder = self._element(path[:-1] if is_flat else path)
            for item in holder.findall(name if is_flat else "*"):
                if positions is not None and count not in positions:
                    holder.remove(item)
                count += 1
        return count

    def put(self, path: _Path, value: object) -> None:
        self._element(path).text = "true" if value is True else str(value)

    def dump(self) -> bytes:
        return ElementTree.tostring(self.document)

    def _element(self, path: _Path) -> ElementTree.Element:
        node = self.root
        for name, _ in path:
            found = node if node is self.document and node.tag == name else node.find(name)
            node = ElementTree.SubElement(node, name) if found is None else found
        return node
