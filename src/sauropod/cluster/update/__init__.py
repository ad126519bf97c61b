"""The steps of an update. `steps` maps the runbook's names to them, and `attempt` is what each runs inside."""
