"""`python -m sauropod`."""

from sauropod.worker.cli import main

main()
