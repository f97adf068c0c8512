"""What a case module in `e2e/drift/` is made of."""

from collections.abc import Callable

from harness.account import Account

MISSING = "(missing)"  # in place of a path: the resource is gone


class Edit:
    """A change to live state, and the property paths that `handover` must report for it.

    `change(account, physical_id)` makes it. With no path, the change must not count as drift.
    """

    def __init__(
        self,
        resource_type: str,
        selector: str,
        change: Callable[[Account, str], object],
        *paths: str,
    ) -> None:
        self.resource_type = resource_type
        self.selector = selector
        self.change = change
        self.paths = paths
