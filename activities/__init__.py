"""The Temporal activities, one module for each subject. Most are steps of a runbook: see `definition`."""
