"""The chart in the sandbox's Kubernetes."""

import asyncio
import base64
import contextlib
import ssl
from pathlib import Path

from sauropod.sandbox.certificates import Certificates
from tests.deploy.chart import for_sandbox
from tests.harness import specs, wait_until


def store(release, name, **files):
    data = {key.replace("_", "."): base64.b64encode(content).decode() for key, content in files.items()}
    release.api.create("secrets", {"metadata": {"name": name}, "data": data})


@contextlib.asynccontextmanager
async def tls_front(address, context):
    """Temporal's development server has no TLS, so this ends it, and passes the rest on."""
    relays = set()

    async def copy(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)

    async def relay(reader, writer):
        relays.add(writer)
        answers, requests = await asyncio.open_connection(*address.split(":"))
        await asyncio.gather(copy(reader, requests), copy(answers, writer))

    server = await asyncio.start_server(relay, "127.0.0.1", 0, ssl=context)
    try:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        server.close()
        for writer in relays:
            writer.close()


async def test_a_worker_reaches_temporal_and_proxies_with_the_secrets_that_it_is_given(
    sandbox, release, cluster, worker, tmp_path
):
    server, certificate, key = Certificates(tmp_path), tmp_path / "tls.crt", tmp_path / "tls.key"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=sauropod"
    sandbox.run(*command.split(), "-keyout", key, "-out", certificate)
    context = server.server_context()
    context.set_alpn_protocols(["h2"])
    context.verify_mode = ssl.CERT_REQUIRED
    context.load_verify_locations(certificate)
    store(release, "temporal-ca", ca_crt=server.ca.read_bytes())
    store(release, "temporal-client", tls_crt=certificate.read_bytes(), tls_key=key.read_bytes())
    store(release, "temporal-key", key=b"open-sesame")
    store(release, "yt-ca", ca_crt=Path(sandbox.env["SAUROPOD_SANDBOX_YT_CA"]).read_bytes())

    async with tls_front(sandbox.env["TEMPORAL_ADDRESS"], context) as address:
        values = {
            "temporal.address": address,
            "temporal.tls": {"serverName": "localhost", "caSecret": "temporal-ca", "clientSecret": "temporal-client"},
            "temporal.apiKey": {"secret": "temporal-key", "key": "key"},
            "ytsaurus": {"proxy": sandbox.env["SAUROPOD_SANDBOX_YT_HTTPS"], "caSecret": "yt-ca"},
            "rbac.readCrd": False,
        }
        release.install(for_sandbox(sandbox, cluster.namespace) | values)
        process = release.start_worker(worker)
        await asyncio.to_thread(cluster.create, specs.small())
        assert await asyncio.to_thread(process.stop) == 0

    assert cluster.cells() and "open-sesame" not in process.log
    wait_until(lambda: release.api.get("poddisruptionbudgets", "sauropod")["status"]["disruptionsAllowed"] == 1)
    assert len(release.api.list("pods")) == 2
