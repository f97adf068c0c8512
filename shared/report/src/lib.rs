//! Writes a run's reports and runbook.
