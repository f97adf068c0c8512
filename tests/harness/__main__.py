"""Run an emulator by hand. `up` prints the variables that reach it, for `eval`."""

import argparse
import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from botocore.exceptions import ClientError

from emulator.settings import EmulatorError, client_variables
from harness import Account, Terraform, process, sample
from harness.locations import CACHE

PORT_VARIABLE = "HANDOVER_EMULATOR_PORT"


def _folder(port: int) -> Path:
    return CACHE / "emulators" / str(port)


def _account(args: argparse.Namespace) -> Account:
    if not _folder(args.port).exists():
        raise EmulatorError(f"no emulator was started there; give --port or set {PORT_VARIABLE}")
    return Account(args.port)


def up(args: argparse.Namespace) -> None:
    """Start an emulator, deploy any workloads named, and print its variables."""
    args.port = process.claim_port(args.port)
    shutil.rmtree(_folder(args.port), ignore_errors=True)
    process.start(args.port, _folder(args.port), enforce_roles=args.enforce_roles, detached=True)
    try:
        if args.workloads:
            deploy(args)
    except BaseException:
        down(args)
        raise
    _account(args).set_latency(args.latency)
    env(args)


def deploy(args: argparse.Namespace) -> None:
    """Deploy the sample app, an environment and the workloads named."""
    addons: dict[str, list[str | Path]] = {}
    for owner, _, source in (given.partition("=") for given in args.addon):
        addons.setdefault(owner, []).append(Path(source) if "." in source else source)
    _account(args).deploy(
        *(sample.workload_names() if args.workloads == ["all"] else args.workloads),
        env=args.env,
        domain=args.domain,
        options=args.option,
        copies=args.copies,
        env_addons=addons.pop("env", []),
        addons=addons,
    )


def env(args: argparse.Namespace) -> None:
    """Print the variables that reach the emulator."""
    variables = client_variables(_account(args).port) | {PORT_VARIABLE: str(args.port)}
    print("unset AWS_PROFILE AWS_SESSION_TOKEN")
    print("\n".join(f"export {name}={shlex.quote(value)}" for name, value in variables.items()))


def run(args: argparse.Namespace) -> None:
    """Run a program with those variables."""
    sys.exit(subprocess.call(args.program, env=_account(args).environment))


def plan(args: argparse.Namespace) -> None:
    """Plan a Terraform folder in a scratch copy. Exit status 3 if anything would change."""
    name = hashlib.sha256(bytes(args.folder.resolve())).hexdigest()[:12]
    terraform = Terraform(_account(args), args.folder, _folder(args.port) / name, args.binary)
    planned = terraform.plan(dict(given.split("=", 1) for given in args.var))
    print(f"{planned}\n{planned.path}")
    if planned.changes:
        sys.exit(3)
    if args.apply:
        terraform.apply()


def patch(args: argparse.Namespace) -> None:
    """Apply a folder of retain patches."""
    result = _account(args).patch(args.folder)
    print(result)
    result.assert_only_policies()


def teardown(args: argparse.Namespace) -> None:
    """Delete Copilot's stacks, and fail if anything goes with them."""
    result = _account(args).teardown(args.env)
    result.assert_nothing_lost()
    print(result)


def calls(args: argparse.Namespace) -> None:
    """Count API calls by operation."""
    print(json.dumps(_account(args).calls(reset=args.reset), indent=2))


def down(args: argparse.Namespace) -> None:
    """Stop the emulator and drop its state."""
    port = _account(args).port
    try:
        process.control(port, "exit")
    finally:
        shutil.rmtree(_folder(port))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m harness", description=__doc__)
    subparsers = parser.add_subparsers(required=True)
    add = {}
    for command in (up, deploy, env, run, plan, patch, teardown, calls, down):
        each = subparsers.add_parser(command.__name__, help=command.__doc__)
        each.set_defaults(command=command)
        each.add_argument("--port", type=int, default=os.environ.get(PORT_VARIABLE, "0"))
        add[command] = each.add_argument
    for command in (up, deploy):
        add[command]("workloads", nargs="*", help=f"all, or {', '.join(sample.workload_names())}")
        add[command]("--env", default="prod")
        add[command]("--domain", default="")
        add[command]("--copies", type=int, default=0)
        add[command]("--option", action="append", default=[], choices=sorted(sample.options()))
        add[command]("--addon", action="append", default=[], metavar="WORKLOAD|env=NAME|FILE")
    add[up]("--enforce-roles", action="store_true")
    add[up]("--latency", type=int, default=0, metavar="MS")
    add[run]("program", nargs="+")
    add[plan]("folder", type=Path)
    add[plan]("--apply", action="store_true", help="apply it, if it only imports")
    add[plan]("--binary", default="terraform")
    add[plan]("--var", action="append", default=[], metavar="NAME=VALUE")
    add[patch]("folder", type=Path)
    add[teardown]("--env")
    add[calls]("--reset", action="store_true")
    return parser


def main() -> None:
    args = _parser().parse_args()
    try:
        args.command(args)
    except (AssertionError, ClientError, EmulatorError, OSError, ValueError) as error:
        sys.exit(f"harness: {error}")


main()
