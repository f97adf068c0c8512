"""A loopback proxy between the product and the emulator, and the faults that it can inject."""

from harness.faults.errors import DENIED, EXPIRED, SERVER_ERROR, THROTTLED, only, refuse
from harness.faults.paging import Pager, empty_pages, one_item_per_page
from harness.faults.proxy import Fault, Forward, Proxy, Reply, Request

__all__ = [
    "DENIED",
    "EXPIRED",
    "SERVER_ERROR",
    "THROTTLED",
    "Fault",
    "Forward",
    "Pager",
    "Proxy",
    "Reply",
    "Request",
    "empty_pages",
    "one_item_per_page",
    "only",
    "refuse",
]
