"""A proxy between `handover` and the emulator, to watch its writes and to step in."""

import http.client
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl

from emulator.settings import HOST
from harness.account import Account

_READS = ("Describe", "Get", "List", "Head", "BatchGet")


@dataclass(frozen=True)
class Call:
    action: str  # "DeleteStack"; for a REST API, the HTTP method
    path: str
    fields: dict[str, str]  # of a query API, such as CloudFormation's
    body: bytes

    @property
    def is_write(self) -> bool:
        return not self.action.capitalize().startswith(tuple(map(str.capitalize, _READS)))


Answer = tuple[int, bytes]
Hook = Callable[[Call, Callable[[], Answer]], Answer | None]


class Tap:
    """`hook(call, forward)` gives each answer. It gives None to drop the connection."""

    def __init__(self, account: Account) -> None:
        self.account = account
        self.writes: list[Call] = []  # those that reached the emulator
        self.hook: Hook = lambda _call, forward: forward()
        self.variables: dict[str, str] = {}  # these send a program's calls here

    @classmethod
    @contextmanager
    def start(cls, account: Account) -> Iterator[Self]:
        tap = cls(account)

        class Handler(BaseHTTPRequestHandler):
            def respond(self) -> None:
                with suppress(ConnectionError):  # the caller may have been killed
                    tap._serve(self)

            do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = respond

            def log_message(self, format: str, *args: Any) -> None:
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        with Server((HOST, 0), Handler) as server:
            tap.variables = {"AWS_ENDPOINT_URL": f"http://{HOST}:{server.server_port}"}
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            try:
                yield tap
            finally:
                server.shutdown()

    def _serve(self, request: BaseHTTPRequestHandler) -> None:
        body = request.rfile.read(int(request.headers.get("content-length", 0)))
        is_query = "form-urlencoded" in request.headers.get("content-type", "")
        fields = dict(parse_qsl(body.decode())) if is_query else {}
        target = request.headers.get("x-amz-target", "").rpartition(".")[2]
        call = Call(fields.get("Action") or target or request.command, request.path, fields, body)
        headers: dict[str, str] = {}

        def forward() -> Answer:
            if call.is_write:
                self.writes.append(call)
            connection = http.client.HTTPConnection(HOST, self.account.port, timeout=120)
            sent = {k: v for k, v in request.headers.items() if k.lower() != "host"}
            connection.request(request.command, request.path, body, sent)
            with connection.getresponse() as response:
                headers.update((name.lower(), value) for name, value in response.getheaders())
                return response.status, response.read()

        if answer := self.hook(call, forward):
            status, content = answer
            request.send_response_only(status)
            headers.pop("transfer-encoding", None)
            headers |= {"content-length": str(len(content)), "connection": "close"}
            for name, value in headers.items():
                request.send_header(name, value)
            request.end_headers()
            request.wfile.write(content)
