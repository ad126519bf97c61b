class SandboxError(Exception):
    """The sandbox cannot run. The message is one line, fit to show to the user."""


def one_line(error: BaseException) -> str:
    return " ".join(str(error).split()) or type(error).__name__
