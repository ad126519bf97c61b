"""What the steps of an update share: how one is run, how it waits, and the work on pods, cells and snapshots."""
