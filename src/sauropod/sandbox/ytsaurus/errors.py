"""YTsaurus's error tree and the codes that the simulator gives."""

from enum import IntEnum
from typing import Any


class Code(IntEnum):
    GENERIC = 1
    TRANSPORT = 100
    UNAVAILABLE = 105
    INVALID_CREDENTIALS = 111
    RESOLVE = 500
    ALREADY_EXISTS = 501
    SNAPSHOT_BUILT = 611
    SNAPSHOT_FAILED = 612
    READ_ONLY = 616
    AUTHENTICATION = 900
    DENIED = 901
    SAFE_MODE = 906
    ALREADY_MEMBER = 908
    NOT_MOUNTED = 1702
    PROXY_BANNED = 2100


class YtError(Exception):
    """A failed request. Whatever a command raises travels with HTTP status 400."""

    def __init__(self, code: Code, message: str, inner: "YtError | None" = None, status: int = 400) -> None:
        super().__init__(message)
        self.code = code
        self.inner = inner
        self.status = status

    def tree(self) -> dict[str, Any]:
        inner = [self.inner.tree()] if self.inner else []
        return {"code": int(self.code), "message": str(self), "attributes": {}, "inner_errors": inner}
