"""report.html in headless Chromium."""

import json
import os
import re
from itertools import combinations

import pytest

from harness.locations import PROJECT
from harness.reports import chromium, render, resource, stack

HOSTILE = "</script><img src=x onerror=alert(1)>\"'&amp; {{ 7 }}"
ROWS = "#resource-table tbody tr:visible"
BOXES = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def show(browser):
    """Opens a folder's report. Any script error, dialog or other request fails the test."""
    faults, pages = [], []

    def open_report(folder, width=1200, **options):
        url = (folder / "report.html").as_uri()
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        page.on("request", lambda request: request.url == url or faults.append(request))
        page.goto(url)
        pages.append(page)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """200 stacks. The last job is blocked, and keeps the environment."""
    jobs = [f"shop-prod-job-{number:03}" for number in range(199)]
    stacks = [stack("shop-prod", kind="environment", fate="keep")]
    stacks += [stack(name, depends_on=["shop-prod"]) for name in jobs]
    stacks[-1]["fate"] = "keep"
    loss = {"effect": "deleted", "irreplaceable": True}
    resources = [resource("shop-prod", "VPC", "AWS::EC2::VPC", "vpc-1", fate="keep")]
    for name in jobs:
        resources += [
            resource(name, "LogGroup", "AWS::Logs::LogGroup", f"/copilot/{name}", on_delete=loss),
            resource(name, "Action", "Custom::Action", "handle", fate="leftover"),
        ]
    findings = [drift(jobs[-1], "LogGroup", "30", "7")]
    folder = tmp_path_factory.mktemp("large")
    return render(folder, verdict="partial", stacks=stacks, resources=resources, findings=findings)


def drift(stack_name, logical_id, template, live):
    return {
        "code": "drift",
        "severity": "blocker",
        "stack": stack_name,
        "logical_id": logical_id,
        "message": "It differs.",
        "difference": {"template": template, "live": live},
    }


def luminance(page, selector, style):
    colour = page.locator(selector).first.evaluate(f"it => getComputedStyle(it).{style}")
    channels = [int(each) / 255 for each in re.findall(r"\d+", colour)[:3]]
    red, green, blue = (((each + 0.055) / 1.055) ** 2.4 for each in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def overlap(a, b):
    across = min(a["right"], b["right"]) - max(a["left"], b["left"])
    return across > 1 and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 1


def test_the_table_filters_by_text_fate_and_stack(show, large):
    page = show(large)
    rows = page.locator(ROWS)
    assert page.inner_text("#shown") == "Showing 25 of 399"
    page.click("#show-all")
    assert rows.count() == 399

    page.fill("#search", "JOB-150 loggroup")
    assert rows.count() == 1
    assert "/copilot/shop-prod-job-150" in rows.inner_text()
    page.select_option("#fate-filter", "leftover")
    assert (rows.count(), page.inner_text("#shown")) == (0, "No resource matches.")
    page.fill("#search", "")
    assert page.inner_text("#shown") == "Showing 25 of 199"
    page.select_option("#stack-filter", label="shop-prod-job-007")
    assert rows.count() == 1


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_both_colour_schemes_are_legible(show, large, scheme):
    page = show(large, color_scheme=scheme)
    ground = luminance(page, "body", "backgroundColor")
    assert (ground > 0.5) == (scheme == "light")
    for selector in ("h1", ".muted", "a", ".blocker .tag", ".tag.keep", ".tag.import"):
        darker, lighter = sorted([ground, luminance(page, selector, "color")])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, selector

    page.click("#theme")
    assert (luminance(page, "body", "backgroundColor") > 0.5) == (scheme == "dark")


@pytest.mark.parametrize("width", [360, 1200])
def test_200_stacks_stay_readable(show, large, width):
    page = show(large, width)
    boxes = page.locator(".node").evaluate_all(BOXES)
    assert len(boxes) == 200
    assert all(box["left"] >= 0 and box["right"] <= width and box["width"] > 100 for box in boxes)
    assert not any(overlap(a, b) for a, b in combinations(boxes, 2))
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator("#edges path").count() == 1
    assert page.locator(".dense .node").first.get_attribute("title") == "shop-prod-job-198"


def test_the_keyboard_traces_a_stack_to_its_resources(show, large):
    page = show(large)
    page.locator(".node").first.focus()
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert "Needs shop-prod." in page.inner_text("#selection")
    assert page.locator(".node:not(.faded)").count() == 2
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    assert page.locator(ROWS).filter(has_text="job-198").count() == page.locator(ROWS).count() == 2


def test_it_is_complete_without_scripts(show, large):
    page = show(large, java_script_enabled=False)
    assert (page.locator(ROWS).count(), page.locator(".node").count()) == (399, 200)


def test_hostile_text_stays_text(show, tmp_path):
    render(
        tmp_path,
        app=HOSTILE,
        stacks=[stack("base"), stack(HOSTILE, depends_on=["base"])],
        resources=[resource(HOSTILE, HOSTILE, HOSTILE, HOSTILE, on_delete={"effect": HOSTILE})],
        findings=[drift(HOSTILE, HOSTILE, HOSTILE, "plain") | {"message": HOSTILE}],
        cleanup=[{"type": HOSTILE, "id": HOSTILE, "region": HOSTILE}],
    )
    page = show(tmp_path)
    page.locator(".node.blocked").click()
    page.fill("#search", HOSTILE)
    for selector in ("#selection b", ".template dd", ".finding p", f"{ROWS} b"):
        assert page.inner_text(selector) == HOSTILE
    assert page.title().startswith(HOSTILE)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


def test_a_run_shows_drift_beside_the_template(show, account, handover):
    """With UPDATE_DOCS=1, this takes the README's screenshot."""
    account.deploy("report", copies=4)
    handover.run().assert_ready()
    machine = account.physical_id("shop-prod-report-002/StateMachine")
    states = account["stepfunctions"]
    definition = json.loads(states.describe_state_machine(stateMachineArn=machine)["definition"])
    edited = json.dumps(definition | {"TimeoutSeconds": 7200})
    states.update_state_machine(stateMachineArn=machine, definition=edited)
    bundle = handover.run()

    page = show(bundle.path, color_scheme="light", device_scale_factor=1.5)
    assert page.inner_text("h1") == "Partly ready"
    assert "shop-prod-report-002/StateMachine" in page.inner_text("#changes")
    assert page.locator("#blockers mark").all_inner_texts() == ["1800", "7200"]
    assert "--accept-drift shop-prod-report-002/StateMachine" in page.inner_text("#blockers")
    assert page.locator("#edges path").count() == 4
    assert page.inner_text("#shown").endswith(f"of {len(bundle.manifest['resources'])}")

    if os.environ.get("UPDATE_DOCS") == "1":
        picture = page.locator("#stacks").bounding_box()
        area = {"x": 0, "y": 0, "width": 1200, "height": picture["y"] + picture["height"] + 24}
        page.screenshot(path=PROJECT / "docs/images/report.png", full_page=True, clip=area)
