"""Components and times in words, and Temporal's transport errors."""

from datetime import UTC, datetime, timedelta

import pytest

from sauropod.model.components import KINDS
from sauropod.model.wording import duration, kind_of, moment, named
from sauropod.worker.transport import plainly

NOW = datetime(2026, 3, 2, 10, 0, tzinfo=UTC)


def test_components_are_named_in_words_with_their_keys():
    expected = "exec nodes (end, end-gpu), controller agents (ca), HTTP proxies (hp), UI"
    assert named("end", "ca", "end-gpu", "hp", "ui") == expected
    assert not [kind.short for kind in KINDS.values() if kind_of(kind.short).endswith(("ys", kind.short + "s"))]


def test_times():
    assert [duration(each) for each in (0, 45, 185, 3600, 187205)] == ["0s", "45s", "3m 5s", "1h", "2d 4h"]
    assert moment(NOW - timedelta(seconds=81), NOW) == "09:58:39 UTC (1m 21s ago)"
    assert moment(NOW + timedelta(days=1), NOW) == "2026-03-03 10:00:00 UTC (in 1d)"


CONNECT = "Failed client connect: Server connection error: tonic::transport::Error(Transport, ConnectError({}))"
CALL = 'Failed client connect: `get_system_info` call error after connection: Status {{ code: {}, message: "{}"{} }}'


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (CONNECT.format('ConnectError("tcp connect error", Os { code: 111, kind: ConnectionRefused })'), "is refused"),
        (CONNECT.format('ConnectError("dns error", Custom { kind: Uncategorized })'), "does not resolve"),
        (CONNECT.format("Custom { kind: InvalidData, error: InvalidMessage(InvalidContentType) }"), "not speak TLS"),
        (CONNECT.format("Custom { kind: InvalidData, error: InvalidCertificate(UnknownIssuer) }"), "not trusted"),
        (CONNECT.format("Something { new: 1 }"), "the connection was lost"),
        (CALL.format("Internal", "h2 protocol error: http2 error", ", source: Some(hyper::Error)"), "check the port"),
        (CALL.format("PermissionDenied", "Request unauthorized.", ", source: None"), "Request unauthorized."),
        ("transport error", "the connection was lost"),
        ("Namespace nowhere is not found.", "Namespace nowhere is not found."),
    ],
)
def test_a_transport_error_is_told_without_rust(error, words):
    assert words in plainly(error) and not set("{}()") & set(plainly(error))
