"""The client wrapper against proxies that misbehave. `test_yt.py` runs it against one that works."""

import asyncio
import hashlib
import os
import traceback

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from sauropod.clients import yt as module
from sauropod.clients.yt import Yt, YtFailure
from sauropod.render import yson
from sauropod.sandbox.certificates import Certificates

TOKEN = "very-secret-token"
HASH = hashlib.sha256(TOKEN.encode()).hexdigest()
COMMANDS = [
    {"name": name, "input_type": "null", "output_type": "structured", "is_volatile": volatile, "is_heavy": False}
    for name, volatile in {"get": False, "list": False, "remove": True, "master_exit_read_only": True}.items()
]


class Proxy:
    """Records each command's parameters, and answers with `reply`."""

    def __init__(self):
        self.requests, self.connections, self.listings = [], set(), 0
        self.status, self.body = 200, "{value=1}"
        self.released = asyncio.Event()
        self.released.set()

    async def handle(self, request):
        if request.path.endswith("/api/v4"):
            self.listings += 1
            return web.json_response(COMMANDS)
        self.requests.append(yson.loads(request.headers.get("X-YT-Parameters") or await request.text()))
        self.connections.add(request.transport.get_extra_info("peername"))
        await self.released.wait()
        if isinstance(self.body, dict):
            return web.json_response(self.body, status=self.status)
        return web.Response(text=self.body, status=self.status)


@pytest.fixture
async def serve():
    servers = []

    async def start(host="127.0.0.1", **options):
        proxy, app = Proxy(), web.Application()
        app.router.add_route("*", "/{path:.*}", proxy.handle)
        server = TestServer(app, host=host)
        await server.start_server(**options)
        servers.append((server, proxy))
        proxy.url, proxy.close = str(server.make_url("/")), server.close
        return proxy

    yield start
    for server, proxy in servers:
        proxy.released.set()
        await server.close()
    module._proxies.clear()


def error(*codes, message="it failed"):
    return {"code": codes[0], "message": message, "inner_errors": [error(*codes[1:])] if codes[1:] else []}


@pytest.mark.parametrize(
    ("status", "codes", "retryable"),
    [
        *((400, (1, code), True) for code in (3, 100, 102, 105, 108, 116, 118, 218, 402, 904, 1702)),
        *((400, (code,), False) for code in (1, 500, 501, 611, 901, 902, 906, 908)),
        (400, (105, 616), False),
        (400, (105, 612), False),
        (401, (111, 900), False),
        (403, (901,), False),
        (500, (1,), True),
        (503, (2100,), True),
        (503, (105, 616), False),
    ],
)
async def test_errors_are_classed_by_their_whole_tree_and_never_retried(serve, status, codes, retryable):
    proxy = await serve()
    proxy.status, proxy.body = status, error(*codes)
    with pytest.raises(YtFailure) as caught:
        await Yt(proxy.url, TOKEN).get("//a")
    assert (caught.value.retryable, caught.value.codes >= set(codes)) == (retryable, True)
    assert len(proxy.requests) == 1


async def test_a_balancers_error_page_and_a_closed_port_are_retryable(serve):
    proxy = await serve()
    proxy.status, proxy.body = 502, "<html>Bad Gateway</html>"
    for _ in range(2):
        with pytest.raises(YtFailure) as caught:
            await Yt(proxy.url, TOKEN).get("//a", default=None)
        assert caught.value.retryable
        await proxy.close()


async def test_no_token_or_hash_is_in_a_failure_or_the_log(serve, caplog):
    caplog.set_level("DEBUG", "Yt")
    proxy = await serve()
    proxy.status, proxy.body = 400, error(105, message=f'No child "{HASH}"\nfor {TOKEN}')
    with pytest.raises(YtFailure) as caught:
        await Yt(proxy.url, TOKEN).remove("//sys/cypress_tokens/" + HASH)
    told = "".join(traceback.format_exception(caught.value)) + caplog.text
    assert HASH not in told and TOKEN not in told
    assert str(caught.value) == 'remove //sys/cypress_tokens/***: No child "***" for *** (code 105)'
    assert caught.value.__context__ is None


async def test_a_list_that_was_cut_short_is_a_failure(serve):
    proxy = await serve()
    proxy.body = "{value=<incomplete=%true>[a]}"
    with pytest.raises(YtFailure, match="cut its reply short"):
        await Yt(proxy.url, TOKEN).list("//sys/tablet_cells")


async def test_what_each_kind_of_command_sends(serve):
    proxy = await serve()
    yt = Yt(proxy.url, TOKEN)
    await yt.remove("//a", mutation_key="one")
    await yt.remove("//a", mutation_key="one")
    await yt.remove("//a", mutation_key="two")
    await yt.call("master_exit_read_only", mutation_key="one")
    await yt.get("//a")
    await yt.get("//a", sync=False)

    first, again, other, admin, *reads = proxy.requests
    assert first == again and first["mutation_id"] != other["mutation_id"]
    assert first["retry"] is True and "force" not in first
    assert not admin.keys() & {"retry", "mutation_id"}
    for flag in ("suppress_upstream_sync", "suppress_transaction_coordinator_sync"):
        assert [each.get(flag, False) for each in reads] == [False, True]


async def test_connections_and_the_command_list_outlive_the_wrapper(serve):
    proxy = await serve()
    for _ in range(30):
        assert await Yt(proxy.url, TOKEN).get("//a") == 1
    assert proxy.listings == 1
    assert len(proxy.connections) <= 8


async def test_a_stuck_cluster_times_out_and_delays_no_other(serve):
    stuck, healthy = await serve(), await serve()
    stuck.released.clear()
    with pytest.raises(YtFailure) as caught:
        await Yt(stuck.url, TOKEN).get("//a", timeout=0.05)
    assert caught.value.retryable

    waiting = [asyncio.create_task(Yt(stuck.url, TOKEN).get("//a", timeout=60)) for _ in range(100)]
    assert await Yt(healthy.url, TOKEN).get("//a") == 1
    assert not any(task.done() for task in waiting)
    stuck.released.set()
    assert await asyncio.gather(*waiting) == [1] * 100


async def test_the_guard_stops_mutations_only(serve):
    async def stale():
        raise LookupError

    proxy = await serve()
    yt = Yt(proxy.url, TOKEN, guard=stale)
    await yt.get("//a")
    with pytest.raises(LookupError):
        await yt.remove("//a")
    assert len(proxy.requests) == 1


@pytest.mark.parametrize(("stalls", "sent"), [(1, 1), (99, 0)])
async def test_a_worker_that_stalls_after_the_guard_asks_again(serve, monkeypatch, stalls, sent):
    class Clock:
        now = 0

        def monotonic(self):
            return self.now

    async def guard():
        asked.append(clock.now)
        clock.now += 3 if len(asked) <= stalls else 0

    clock, asked, proxy = Clock(), [], await serve()
    monkeypatch.setattr(module, "time", clock)
    (outcome,) = await asyncio.gather(Yt(proxy.url, TOKEN, guard=guard).remove("//a"), return_exceptions=True)
    assert len(asked) > 1 and len(proxy.requests) == sent
    assert outcome is None if sent else outcome.retryable


async def test_a_private_ca_is_trusted_by_its_own_cluster_only(serve, tmp_path):
    certificates = Certificates(tmp_path)
    proxy, before = await serve(ssl=certificates.server_context()), dict(os.environ)
    assert await Yt(proxy.url, TOKEN, ca_bundle=certificates.ca.read_text()).get("//a") == 1
    with pytest.raises(YtFailure, match="CERTIFICATE_VERIFY_FAILED"):
        await Yt(proxy.url, TOKEN).get("//a")
    assert dict(os.environ) == before

    misnamed = await serve(ssl=certificates.server_context(), host="127.0.0.2")
    with pytest.raises(YtFailure, match="doesn't match"):
        await Yt(misnamed.url, TOKEN, ca_bundle=certificates.ca.read_text()).get("//a")


async def test_the_environment_cannot_redirect_a_request(serve, monkeypatch):
    proxy, other = await serve(), await serve()
    for name in ("YT_PROXY", "http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, other.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    await Yt(proxy.url, TOKEN).get("//a")
    assert (len(proxy.requests), other.requests, other.listings) == (1, [], 0)


async def test_every_connection_is_renewed_once_a_proxy_is_unavailable(serve):
    """A Service keeps an open connection on its pod, even one that is banned and has left the endpoints."""
    proxy = await serve()
    yt = Yt(proxy.url, TOKEN)
    proxy.released.clear()
    first = asyncio.gather(*(yt.get("//sys") for _ in range(3)))
    while len(proxy.connections) < 3:
        await asyncio.sleep(0.01)
    proxy.released.set()
    await first

    proxy.status, proxy.body = 503, error(2100, message="This proxy is banned")
    with pytest.raises(YtFailure, match="banned"):
        await yt.get("//sys")
    pinned, proxy.connections = proxy.connections, set()
    proxy.status, proxy.body = 200, "{value=1}"
    await asyncio.gather(*(yt.get("//sys") for _ in range(8)))
    assert not proxy.connections & pinned
