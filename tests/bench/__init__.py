"""Measures release builds on the sample app, scaled up. docs/performance.md has the results."""
