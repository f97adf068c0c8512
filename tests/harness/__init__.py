"""What the end-to-end tests are made of. docs/testing.md shows how to use it."""

from emulator.settings import ACCOUNT, REGION
from harness.account import Account
from harness.bundle import Bundle
from harness.cli import Handover
from harness.edits import add_resources, replace
from harness.terraform import Terraform

__all__ = [
    "ACCOUNT",
    "REGION",
    "Account",
    "Bundle",
    "Handover",
    "Terraform",
    "add_resources",
    "replace",
]
