"""The process and the command line."""
