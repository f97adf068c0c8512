"""The command line's manners: files, pipes, colours, profiles and help."""

import json
import os
import re
import subprocess

import pytest

from harness import REGION, Bundle
from harness.cli import BAD_USAGE, ERROR, REFUSED
from harness.locations import BINARIES, PROJECT

TEMPLATE = "Resources:\n  Queue:\n    Type: AWS::SQS::Queue\n"
RECORDED = PROJECT / "cli" / "demo" / "inventory.json"


@pytest.fixture(scope="module")
def account(module_account):
    return module_account.deploy("report")


def test_the_demo_is_ready_and_calls_nothing(account, handover):
    account.calls(reset=True)
    result = json.loads(handover("demo", "--out", "demo", "--json").stdout)
    assert result["verdict"] == "ready", "run `make record-demo`"
    assert result["counts"]["imports"] == len(Bundle(handover.folder / "demo").manifest["imports"])
    assert account.calls()["total"] == 0


def test_an_edited_file_is_overwritten_only_by_force(handover):
    handover("demo", "--out", "demo")
    file = handover.folder / "demo" / "terraform" / "shop-prod.tf"
    generated = file.read_text()
    file.write_text(f"{generated}# mine\n")
    assert "terraform/shop-prod.tf" in handover("demo", "--out", "demo", status=ERROR).stderr
    assert file.read_text().endswith("# mine\n")
    handover("demo", "--out", "demo", "--force")
    assert file.read_text() == generated


def test_every_input_field_has_a_flag(handover):
    schema = json.loads((PROJECT / "schemas" / "input.schema.json").read_text())
    flags = set(re.findall(r"--([\w-]+)", handover("start", "--help").stdout))
    for field in schema["properties"]:
        assert {field.replace("_", "-"), field.replace("_", "-").removesuffix("s")} & flags


def test_every_command_and_flag_is_documented(handover):
    manual = (PROJECT / "docs" / "commands.md").read_text()
    listing = handover("--help").stdout.partition("Commands:")[2].partition("\n\n")[0]
    commands = set(re.findall(r"(?m)^  ([\w-]+)", listing)) - {"help"}
    assert {"run", "pull"} < commands
    for command in commands:
        assert f"handover {command}" in manual
        for flag in re.findall(r"(?m)^ +(--[\w-]+)", handover(command, "--help").stdout):
            assert flag in manual, f"{command} {flag}"


@pytest.mark.parametrize(
    "arguments",
    [
        "run --out x",
        "run --app ../shop --out x",
        "run --app shop --inventory inventory.json --out x",
        "run --app shop --accept-drift LogGroup --out x",
        "pull --app shop --out x --max-age soon",
    ],
)
def test_bad_usage(handover, arguments):
    handover(*arguments.split(), status=BAD_USAGE)
    assert not (handover.folder / "x").exists()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "it is empty"),
        (b"PK\x03\x04\x00\xff", "it is not text"),
        (b'{"format": 1, "stacks": [', "it ends too early"),
        (b'{"format": 99}', "upgrade handover"),
        (b'{"format": 1}', "not the expected document"),
    ],
)
def test_a_bad_inventory_is_refused_plainly(handover, content, words):
    (handover.folder / "bad.json").write_bytes(content)
    assert words in handover("run", "--inventory", "bad.json", "--out", "x", status=ERROR).stderr
    assert not (handover.folder / "x").exists()


def test_patch_reads_pipes_and_windows_files_and_refuses_huge_ones(handover):
    patched = handover("patch", "-", stdin=TEMPLATE).stdout
    assert "DeletionPolicy: Retain" in patched
    assert handover("patch", "-", stdin=patched).stdout == patched
    file = handover.folder / "template.yml"
    file.write_text(TEMPLATE, encoding="utf-16")
    assert handover("patch", file).stdout == patched
    file.write_text(TEMPLATE + "#" * 2**23)
    assert "larger than the limit" in handover("patch", file, status=ERROR).stderr


def test_text_from_a_file_cannot_steer_the_terminal(handover):
    hostile = "\x1b[2J\x9b0m\x07\u202e"
    inventory = json.loads(RECORDED.read_text())
    finding = {"severity": "blocker", "code": "read-failed", "message": hostile, "path": hostile}
    inventory["findings"] = [finding]
    (handover.folder / "hostile.json").write_text(json.dumps(inventory))
    run = ["run", "--inventory", "hostile.json", "--out", "x"]
    for done in [
        handover(*run, status=REFUSED),
        handover(*run, "--json", status=REFUSED),
        handover("patch", hostile, status=ERROR),
        handover("run", "--app", hostile, "--out", "x", status=BAD_USAGE),
    ]:
        assert not set(done.stdout + done.stderr) & set("\x1b\x9b\x07\u202e"), done.args


def test_no_color_wins(handover):
    forced = {"CLICOLOR_FORCE": "1", "NO_COLOR": ""}
    assert "\x1b[" in handover("demo", "--out", "demo", variables=forced).stdout
    assert (
        "\x1b["
        not in handover("demo", "--out", "demo", variables=forced | {"NO_COLOR": "1"}).stdout
    )


@pytest.mark.parametrize("arguments", ["completions bash", "demo --out demo", "--help"])
def test_a_closed_pipe_is_no_error(account, tmp_path, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    command = [BINARIES / "handover", *arguments.split()]
    status = subprocess.call(
        command, stdout=writer, stderr=writer, cwd=tmp_path, env=account.environment
    )
    os.close(writer)
    assert status == 0


def test_a_profile_gives_the_region_and_the_credentials(handover):
    config = handover.folder / "config"
    config.write_text(
        f"[profile keys]\nregion = {REGION}\n"
        "aws_access_key_id = test\naws_secret_access_key = test\n"
        "[profile sso]\nsso_session = work\nsso_account_id = 111122223333\nsso_role_name = Reader\n"
        f"[sso-session work]\nsso_region = {REGION}\nsso_start_url = {handover.account.endpoint}\n"
    )
    variables = {
        "AWS_CONFIG_FILE": str(config),
        "HOME": str(handover.folder),
        "AWS_REGION": None,
        "AWS_DEFAULT_REGION": None,
    }
    environment = {k: v for k, v in (handover.account.environment | variables).items() if v}

    def run(*options):
        command = [BINARIES / "handover", "run", "--app", "shop", "--env", "prod", "--out", "x"]
        return subprocess.run(
            [*command, *options],
            env=environment,
            cwd=handover.folder,
            capture_output=True,
            text=True,
        )

    assert "--region" in run().stderr
    assert run("--region", REGION).returncode == 0
    assert run("--profile", "keys").returncode == 0
    # The keys in the environment must not stand in for a profile that is not signed in.
    assert "aws sso login" in run("--profile", "sso", "--region", REGION).stderr
