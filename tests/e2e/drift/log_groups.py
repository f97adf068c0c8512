"""Log groups."""

from harness import Account
from harness.drift import Edit


def deploy(account: Account) -> None:
    account.deploy("report")


def shorten_retention(account: Account, name: str) -> None:
    account["logs"].put_retention_policy(logGroupName=name, retentionInDays=7)


EDITS = [
    Edit("AWS::Logs::LogGroup", "shop-prod-report/LogGroup", shorten_retention, "RetentionInDays"),
]
