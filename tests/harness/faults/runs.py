"""Run `handover` through the proxy, and compare what comes out."""

import itertools
import json
from pathlib import Path

from emulator.kinds import Json
from harness.account import Account
from harness.bundle import Bundle
from harness.cli import ERROR, FINE, REFUSED, Handover, scope_flags
from harness.faults.proxy import Fault, Proxy, Request


class Runs:
    """Runs of one scope through a proxy, each into a new folder."""

    def __init__(
        self, account: Account, folder: Path, *, env: str | None = "prod", replay: bool = False
    ) -> None:
        self.handover = Handover(account, folder)
        self.proxy = Proxy(account.port, replay=replay)
        self.scope = scope_flags("shop", env)
        self.numbers = itertools.count()
        self.requests: list[Request] = []

    def __call__(self, fault: Fault | None = None, **variables: str) -> Bundle | Json:
        """The bundle, or else the error as JSON."""
        out = self.handover.folder / f"run-{next(self.numbers)}"
        with self.proxy.injecting(fault) as self.requests:
            done = self.handover(
                *["run", *self.scope, "--out", str(out), "--json"],
                status=(FINE, ERROR, REFUSED),
                variables=self.proxy.variables | variables,
            )
        assert out.exists() == (done.returncode != ERROR), done.stdout
        return Bundle(out) if out.exists() else json.loads(done.stdout)


def content(bundle: Bundle | Json) -> Json:
    """All of a ready bundle that does not depend on the time of the run."""
    assert isinstance(bundle, Bundle), bundle
    bundle.assert_ready()
    return {
        "inventory": bundle.inventory | {"taken_at": None},
        "manifest": bundle.manifest | {"taken_at": None, "files": None},
        **bundle.files("terraform"),
        **bundle.files("retain"),
    }
