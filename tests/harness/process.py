"""Start, stop and control an emulator process."""

import json
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any

from emulator.settings import ACCOUNT, HOST, REGION, EmulatorError, endpoint
from harness.locations import TESTS

_START_TIMEOUT_SECONDS = 180
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def control(port: int, command: str, **arguments: Any) -> Any:
    """Call one of the commands of `emulator.server`."""
    url = f"{endpoint(port)}/_emulator/{command}"
    try:
        with _DIRECT.open(url, json.dumps(arguments).encode(), timeout=60) as response:
            return json.load(response)
    except OSError as error:
        raise EmulatorError(f"the emulator on port {port} does not answer: {error}") from error


def claim_port(wanted: int = 0) -> int:
    """`wanted` if it is free; for 0, a free port that the system picks."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, wanted))
        except OSError as error:
            raise EmulatorError(f"port {wanted} is in use") from error
        return probe.getsockname()[1]


def start(
    port: int, folder: Path, *, enforce_roles: bool = False, detached: bool = False
) -> subprocess.Popen[bytes]:
    """Start an empty emulator. Unless it is `detached`, it ends when this process does."""
    folder.mkdir(parents=True, exist_ok=True)
    log = folder / "emulator.log"
    # Built from nothing, so that no credential or ministack option is inherited.
    environment = {
        "PATH": "/usr/local/bin:/usr/bin:/bin",
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "PYTHONPATH": str(TESTS),
        "AUTH": str(enforce_roles).lower(),
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": endpoint(port),  # deployed Lambda functions inherit it
        "GATEWAY_PORT": str(port),
        "LOG_LEVEL": "WARNING",
        "MINISTACK_ACCOUNT_ID": ACCOUNT,
        "MINISTACK_REGION": REGION,
        "MINISTACK_HOST": HOST,
    }
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "emulator", *(["--detached"] if detached else [])],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL if detached else subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    deadline = time.monotonic() + _START_TIMEOUT_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            control(port, "ping")
        except EmulatorError:
            time.sleep(0.1)
        else:
            return server
    server.kill()
    server.communicate()
    raise EmulatorError(f"the emulator did not start:\n{log.read_text()}")
