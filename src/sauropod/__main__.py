"""`python -m sauropod`."""

from sauropod.cli import main

main()
