"""Type names for the untyped values of ministack and botocore."""

from collections.abc import Awaitable, Callable
from typing import Any

Json = dict[str, Any]
Fields = dict[str, list[str]]  # the form of a query-protocol request
Response = tuple[int, dict[str, str], bytes]  # status, headers, body
Created = tuple[str, Json]  # physical ID, Fn::GetAtt attributes
Function = Callable[..., Any]
Decorator = Callable[[Function], Function]
Receive = Callable[[], Awaitable[Json]]
Send = Callable[[Json], Awaitable[None]]
