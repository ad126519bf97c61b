"""Failures that are the user's to fix."""


class UserError(Exception):
    """An expected failure. Its message is one line that says what is wrong and, where it can, what to do."""


class FencedError(Exception):
    """Another attempt has taken the update over."""
