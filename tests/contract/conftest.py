"""The cluster under test: a fresh simulated one, or the disposable one that the environment names."""

import asyncio
import hashlib
import os
import secrets
from pathlib import Path

import pytest

from sauropod.clients.yt import Yt
from sauropod.cluster.tablet_cells import list_cells
from tests.contract.target import Target, eventually, insist, simulated

PREFIX = "SAUROPOD_CONTRACT_"


def setting(name):
    return os.environ.get(PREFIX + name, "")


def named_target(config):
    url, token = setting("PROXY"), setting("TOKEN")
    if not url or not token or setting("DISPOSABLE") != url:
        needs = f"{PREFIX}PROXY, {PREFIX}TOKEN, and the proxy's address again in {PREFIX}DISPOSABLE"
        pytest.fail(f"these tests stop a cluster and remove its tablet cells, so they need {needs}", pytrace=False)
    if hasattr(config, "workerinput"):
        pytest.fail("tests that share a cluster cannot run in parallel: use `make contract`", pytrace=False)
    ca = Path(setting("CA_FILE")).read_text() if setting("CA_FILE") else None

    async def restart_masters():
        assert setting("RESTART_MASTERS"), f"set {PREFIX}RESTART_MASTERS, or deselect with -k 'not restart'"
        assert await (await asyncio.create_subprocess_shell(setting("RESTART_MASTERS"))).wait() == 0

    return Target(lambda other: Yt(url, other or token, ca_bundle=ca), restart_masters)


@pytest.fixture
async def target(pytestconfig):
    if any(map(setting, ("PROXY", "TOKEN", "DISPOSABLE"))):
        yield named_target(pytestconfig)
    else:
        async with simulated() as cluster:
            yield cluster


@pytest.fixture
async def yt(target):
    """A superuser, as the operator is. The cluster is writable, with good cells, when a test starts."""
    client = target.connect(None)

    async def serves():
        await client.set("//tmp/@contract", True)
        return all(cell.is_running and cell.is_good for cell in await list_cells(client))

    await eventually(serves)
    yield client
    await insist(client.remove, "//tmp/@contract")


@pytest.fixture
async def scratch(yt):
    path = f"//tmp/contract-{secrets.token_hex(4)}"
    await yt.create("map_node", path)
    yield path
    await insist(yt.remove, path, recursive=True)


@pytest.fixture
async def new_user(target, yt):
    """`await new_user(*groups)` gives a client whose token no proxy has seen yet."""
    paths = []

    async def create(*groups):
        name, token = f"contract-{secrets.token_hex(4)}", secrets.token_hex(16)
        await yt.create("user", attributes={"name": name})
        paths.extend((f"//sys/users/{name}", f"//sys/cypress_tokens/{hashlib.sha256(token.encode()).hexdigest()}"))
        await yt.create("map_node", paths[-1], {"user": name})
        for group in groups:
            await insist(yt.call, "add_member", group=group, member=name)
        return target.connect(token)

    yield create
    for path in reversed(paths):
        await insist(yt.remove, path)
