"""Every command refuses a bad file plainly, within 2 GiB and 10 seconds, and changes nothing."""

import json
import resource
import shutil
import subprocess

import pytest

from harness import Bundle, Handover
from harness.cli import ERROR, FINE, REFUSED
from harness.locations import BINARIES

JOB = "shop-prod-report"
TEMPLATE = b"Resources:\n  Queue:\n    Type: AWS::SQS::Queue\n"
PLAN = b'{"format_version": "1.2", "planned_values": {}}'
OVERSIZED = 3 << 30  # a sparse file, larger than the memory that a command is given

# Content, and the words that the refusal must have.
ANY_FILE = {
    "empty": (b"", "it is empty"),
    "blank": (b"\xef\xbb\xbf \r\n", "it is empty"),
    "binary": (b"\x1f\x8b\x08\x00\xff\xfe", "it is not text"),
    "oversized": (OVERSIZED, "larger than the limit"),
}
JSON_FILE = ANY_FILE | {
    "truncated": (b'{"format": 1, "unread": [{"name": "sh', "it ends too early"),
    "deep": (b'{"format": 1, "a": ' + b"[" * 100_000, "levels deep"),
    "flood": (b'{"format": 1, "a": [' + b"{}," * 2_000_000 + b"{}]}", "too complex"),
    "deep flood": (b"[" * 120 + b"0," * 2_000_000 + b"0" + b"]" * 120, "too complex"),
}
STORED_FILE = JSON_FILE | {
    "newer": (b'{"format": 99, "stacks": "anything"}', "upgrade handover"),
    "other": (b'{"format": 1}', "not the expected document"),
}
PLAN_FILE = JSON_FILE | {
    "newer": (PLAN.replace(b"1.2", b"2.0"), "this release reads 1.x"),
    "saved plan": (b"PK\x03\x04\x14\x00", "terraform show -json"),
}
LAUGHS = b"".join(b"a%d: &a%d [*a%d, *a%d]\n" % (n + 1, n + 1, n, n) for n in range(60))
TEMPLATE_FILE = ANY_FILE | {
    "truncated": (b'{"Resources": {"Queue": {"Ty', "not valid YAML or JSON"),
    "deep JSON": (b'{"Resources": ' + b"[" * 500_000, "levels deep"),
    "deep YAML": (b"Resources:\n  " + b"- " * 500_000 + b"x\n", "levels deep"),
    "aliases": (b"a0: &a0 lol\n" + LAUGHS + TEMPLATE, "aliases"),
    "other": (b"name: api\ntype: Backend Service\n", "not a CloudFormation template"),
}

READERS = [
    ("patch file", "file", TEMPLATE_FILE),
    ("run --inventory file --out new", "file", STORED_FILE),
    ("run --app shop --env prod --out bundle", "bundle/manifest.json", STORED_FILE),
    ("run --app shop --env prod --out bundle", "bundle/inventory.json", STORED_FILE),
    ("demo --out bundle", "bundle/manifest.json", STORED_FILE),
    ("demo --out bundle", "bundle/.handover.json", STORED_FILE),
    ("verify plan file --bundle bundle --phase import", "file", PLAN_FILE),
    ("verify plan plan.json --bundle bundle --phase import", "bundle/manifest.json", STORED_FILE),
    (f"verify change-set file --bundle bundle --stack {JOB}", "file", JSON_FILE),
    ("verify retained --bundle bundle", "bundle/manifest.json", STORED_FILE),
    ("retain --bundle bundle --yes", "bundle/manifest.json", STORED_FILE),
    ("teardown --bundle bundle --plan file --yes", "file", PLAN_FILE),
    ("teardown --bundle bundle --plan plan.json --yes", "bundle/manifest.json", STORED_FILE),
]


@pytest.fixture(scope="module")
def demo(module_account, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    Handover(module_account, folder)("demo", "--out", "bundle")
    return Bundle(folder / "bundle")


@pytest.fixture
def capped(module_account, tmp_path):
    def set_limits():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
        # CPU time, so that a busy machine fails nothing.
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    def run(command):
        return subprocess.run(
            [BINARIES / "handover", *command.split()],
            cwd=tmp_path,
            env=module_account.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
            preexec_fn=set_limits,
        )

    yield run
    assert module_account.calls(reset=True)["total"] == 0


def listing(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "name", "cases"), READERS, ids=[f"{each[0]}: {each[1]}" for each in READERS]
)
def test_a_bad_file_is_refused(demo, capped, tmp_path, command, name, cases):
    shutil.copytree(demo.path, tmp_path / "bundle")
    (tmp_path / "plan.json").write_bytes(PLAN)
    for case, (content, words) in cases.items():
        with (tmp_path / name).open("wb") as file:
            file.truncate(content) if content == OVERSIZED else file.write(content)
        before = listing(tmp_path)
        done = capped(command)
        assert (done.returncode, done.stdout) == (ERROR, ""), f"{case}: {done.stderr}"
        error = done.stderr.splitlines()[-1]
        assert error.startswith(f"error (BadFile): {name} was refused: "), case
        assert words in error and len(error) < 600, case
        assert listing(tmp_path) == before, case


@pytest.mark.parametrize("command", ["patch", "run --out new --inventory"])
def test_what_is_no_plain_file_is_refused(capped, command):
    for path, words in [("absent", "No such file"), (".", "directory"), ("-", "it is empty")]:
        done = capped(f"{command} {path}")
        assert done.returncode == ERROR and words in done.stderr, done.stderr


def test_a_bad_template_in_an_inventory_blocks_its_stack(demo, capped, tmp_path):
    inventory = demo.inventory
    (job,) = (stack for stack in inventory["stacks"] if stack["name"] == JOB)
    names = ["empty", "truncated", "deep YAML", "aliases"]
    templates = [TEMPLATE_FILE[name][0].decode() for name in names]
    for template in [*templates, job["template"] + "#" * (2 << 20)]:
        job["template"] = template
        (tmp_path / "file").write_text(json.dumps(inventory))
        assert capped("run --inventory file --out new").returncode == REFUSED
        bundle = Bundle(tmp_path / "new")
        assert bundle.findings("template-unreadable", stack=JOB)
        assert bundle.stack_fates[JOB] == "keep"


def test_an_inventory_saved_by_another_tool_gives_the_same_bundle(demo, capped, tmp_path):
    text = json.dumps(demo.inventory, indent="\t", sort_keys=True)
    (tmp_path / "file").write_text(text, encoding="utf-16", newline="\r\n")
    assert capped("run --inventory file --out new").returncode == FINE
    assert Bundle(tmp_path / "new").files() == demo.files()
