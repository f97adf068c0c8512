"""Cases for `test_drift.py`, one module for each family of resource types.

A module has `deploy(account)`, a list `EDITS` of `harness.drift.Edit`, and optionally `ENV`: the
environment to run on, or None for the app layer.
"""
