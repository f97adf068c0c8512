"""The emulator process. `harness.process` starts it."""

import asyncio
import importlib
import importlib.metadata
import os
import pkgutil
import signal
import sys
import threading

from emulator import shims

MINISTACK_VERSION = "1.5.33"


def _stop() -> None:
    """End this process and the Lambda functions that it started."""
    if os.getpgrp() == os.getpid():
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


def _stop_with_parent() -> None:
    sys.stdin.read()  # the parent holds the other end of this pipe
    _stop()


def main() -> None:
    found = importlib.metadata.version("ministack")
    if found != MINISTACK_VERSION:
        sys.exit(f"the shims need ministack {MINISTACK_VERSION}, not {found}")
    if "--detached" not in sys.argv:
        threading.Thread(target=_stop_with_parent, daemon=True).start()
    # Makes `import docker` fail, so no container is ever started.
    sys.modules["docker"] = None  # type: ignore[assignment]
    server = importlib.import_module("emulator.server")
    for shim in pkgutil.iter_modules(shims.__path__):
        importlib.import_module(f"emulator.shims.{shim.name}")
    asyncio.run(server.serve())
    _stop()


main()
