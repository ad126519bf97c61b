import inspect
import os
import time

TIMEOUT = float(os.environ.get("TEST_TIMEOUT", 90))
"""Generous, because it only bounds a failure, and several tests share two cores."""


def wait_until(check, what=None, *, timeout=TIMEOUT, explain=str):
    """Return the first true result of `check()`. On a timeout, `explain()` adds what is known."""
    __tracebackhide__ = True
    deadline, pause = time.monotonic() + timeout, 0.02
    while not (result := check()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {describe(what or check)}\n{explain()}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.25)
    return result


def stays(check, seconds, what=None, *, explain=str):
    """Assert that `check()` is true throughout a period."""
    __tracebackhide__ = True
    deadline = time.monotonic() + seconds
    while check():
        if time.monotonic() > deadline:
            return
        time.sleep(0.1)
    raise AssertionError(f"expected for {seconds} s: {describe(what or check)}\n{explain()}")


def describe(function):
    if isinstance(function, str):
        return function
    try:
        return " ".join(inspect.getsource(function).split())
    except (OSError, TypeError):
        return repr(function)
