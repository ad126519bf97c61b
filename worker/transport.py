"""Says in plain words why Temporal cannot be reached. Its SDK reports that as a dump of Rust's error values."""

import re

from sauropod.model.wire import shorten

_MEANINGS = {
    r"ConnectionRefused": "the connection is refused",
    r"dns error|failed to lookup": "its name does not resolve",
    r"InvalidCertificate|UnknownIssuer": "its TLS certificate is not trusted; check the CA and the server's name",
    r"AlertReceived": "it refuses the TLS handshake; check the client certificate",
    r"InvalidContentType": "it does not speak TLS",
    r"h2 protocol error|http2 error": "it does not answer as Temporal does; check the port, and whether it needs TLS",
    r"(?i)timed ?out|timeout expired": "it does not answer in time",
    r"tcp connect error": "no connection can be made",
}
_RUST = re.compile(r"\w::\w|\w \{ \w+:|transport error")
_SERVERS_OWN = re.compile(r'Status \{ code: \w+, message: "([^"]+)"(?!, source: Some)')


def plainly(reason: object) -> str:
    """A message that the server itself wrote stays as it is."""
    text = " ".join(str(reason).split())
    if meaning := next((words for pattern, words in _MEANINGS.items() if re.search(pattern, text)), None):
        return meaning
    if own := _SERVERS_OWN.search(text):
        text = own[1]
    return "the connection was lost" if _RUST.search(text) else shorten(text, 300)
