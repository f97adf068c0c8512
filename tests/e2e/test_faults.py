"""When AWS misbehaves, a run gives the bundle of a clean one, or says what went wrong."""

import itertools
import time
from dataclasses import replace

import pytest

from harness import add_resources, sample
from harness.faults import (
    EXPIRED,
    SERVER_ERROR,
    THROTTLED,
    Pager,
    empty_pages,
    one_item_per_page,
    only,
    refuse,
)
from harness.faults.runs import Runs, content

JOB = "shop-prod-report"


@pytest.fixture(scope="module")
def run(module_account, tmp_path_factory):
    module_account.deploy(*sample.workload_names(), domain="example.com", addons={"api": ["table"]})
    runs = Runs(module_account, tmp_path_factory.mktemp("runs"), replay=True)
    with runs.proxy:
        yield runs


@pytest.fixture(scope="module")
def clean(run):
    return content(run())


def on_a_third(fault):
    numbers = itertools.count()

    def sometimes(request, forward):
        # Sparing late attempts keeps the waits short.
        is_hit = next(numbers) % 3 == 0 and request.attempt < 4
        return fault(request, forward) if is_hit else forward(request)

    return sometimes


def slowly(fault):
    def delayed(request, forward):
        time.sleep(0.03)
        return fault(request, forward)

    return delayed


def test_throttling_lowers_concurrency_and_changes_nothing_else(run, clean):
    def crowding(service):
        return sorted(each.in_flight for each in run.requests if each.service == service)

    assert content(run(slowly(lambda request, forward: forward(request)))) == clean
    calls, unhindered = len(run.requests), crowding("iam")
    assert 2 < unhindered[-1] <= max(each.in_flight for each in run.requests) <= 8
    assert max(crowding("route53"), default=0) <= 2

    assert content(run(slowly(on_a_third(lambda request, _: refuse(request, THROTTLED))))) == clean
    assert len(run.requests) > 1.3 * calls
    throttled = crowding("iam")
    assert throttled[len(throttled) // 2] <= 2


def test_a_throttled_call_waits_longer_each_time(run, clean):
    def throttle_six_times(request, forward):
        is_hit = request.name == "sts:GetCallerIdentity" and request.attempt <= 6
        return refuse(request, THROTTLED) if is_hit else forward(request)

    assert content(run(throttle_six_times)) == clean
    times = [each.arrived for each in run.requests if each.service == "sts"]
    # The six waits are random, up to 0.1, 0.2 ... 3.2 seconds. Less than this is 1 in 300,000.
    assert len(times) == 7 and times[-1] - times[0] > 0.2


def test_server_errors_change_nothing(run, clean):
    assert content(run(on_a_third(lambda request, _: refuse(request, SERVER_ERROR)))) == clean


def test_dropped_connections_change_nothing(run, clean):
    dropped = {}

    def drop_each_operation_twice(request, forward):
        if dropped.setdefault(request.name, request.body) != request.body or request.attempt > 2:
            return forward(request)
        return None if request.attempt == 1 else replace(forward(request), cut=True)

    assert content(run(drop_each_operation_twice)) == clean
    assert {each.name for each in run.requests if each.attempt > 1} == dropped.keys()


@pytest.mark.parametrize("layout", [one_item_per_page, empty_pages])
def test_every_page_is_read(run, clean, layout):
    pager = Pager(layout)
    assert content(run(pager)) == clean
    assert pager.unread == set()
    assert {"cloudformation", "ec2", "iam"} < {name.partition(":")[0] for name in pager.paged}


def test_every_page_of_the_whole_account_is_read(account, tmp_path):
    """From 12 stacks on, some types are listed in place of being read one by one."""
    account.deploy("web", copies=11)
    run = Runs(account, tmp_path, replay=True)
    with run.proxy:
        clean = content(run())
        for pager in Pager(one_item_per_page), Pager(empty_pages):
            assert content(run(pager)) == clean
            assert pager.unread == set()
            assert "iam:ListRoles" in pager.paged


@pytest.mark.parametrize("error", [THROTTLED, SERVER_ERROR], ids=["throttled", "5xx"])
def test_a_fault_that_lasts_ends_the_run_by_name(run, error):
    failure = run(only("ecs:DescribeTaskDefinition", error), AWS_MAX_ATTEMPTS="2")
    assert failure["error"] == "AwsUnavailable"
    assert "ecs:DescribeTaskDefinition" in failure["message"]


@pytest.mark.parametrize(
    "first",
    [
        "sts:GetCallerIdentity",
        "ssm:GetParameter",
        "cloudformation:GetTemplate",
        "ec2:DescribeVpcs",
        "elasticfilesystem:DescribeBackupPolicy",
    ],
)
def test_credentials_that_expire_end_the_run_by_name(run, first):
    def expire(request, forward):
        has_expired = any(each.name == first for each in run.requests)
        return refuse(request, EXPIRED) if has_expired else forward(request)

    failure = run(expire, AWS_MAX_ATTEMPTS="2")
    assert failure["error"] == "CredentialsExpired" and "Sign in again" in failure["message"]


def test_a_stack_that_changes_during_the_inventory_is_read_again_or_reported(account, tmp_path):
    account.deploy("report")
    run = Runs(account, tmp_path)

    def after_its_template_is_read(*changes):
        changes = list(changes)

        def fault(request, forward):
            reply = forward(request)
            if changes and request.name.endswith(":GetTemplate") and JOB.encode() in request.body:
                changes.pop(0)()
            return reply

        return fault

    def add_topic(number):
        topic = f"Extra{number}:\n  Type: AWS::SNS::Topic\n"
        return lambda: account.deploy("report", edit={"report": add_resources(topic)})

    with run.proxy:
        interrupted = run(after_its_template_is_read(add_topic(0)))
        assert interrupted.addresses(f"{JOB}/Extra0")
        assert content(interrupted) == content(run())

        for changes in [map(add_topic, range(1, 4)), [lambda: account.delete_stack(JOB)]]:
            unsettled = run(after_its_template_is_read(*changes))
            assert unsettled.findings("stack-not-settled", stack=JOB, severity="blocker")
            assert unsettled.verdict == "blocked"
