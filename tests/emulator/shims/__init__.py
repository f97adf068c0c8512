"""Corrections and additions to ministack, each toward AWS's documented behaviour.

Every module here is imported at start-up, in name order, and installs itself through the
decorators of `emulator.shim`. A module that builds on another one imports it.
"""
