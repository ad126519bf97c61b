"""A minimal Kubernetes client: plain JSON requests, and list-and-watch."""

import asyncio
import json
import logging
import ssl
from collections.abc import AsyncIterator
from typing import Any

import aiohttp

Object = dict[str, Any]

log = logging.getLogger(__name__)
TRANSIENT = (aiohttp.ClientError, TimeoutError)
RETRY_SECONDS = 0.2


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def path_of(plural: str, obj: Object) -> str:
    """The path of a namespaced object of the core group."""
    return f"/api/v1/namespaces/{obj['metadata']['namespace']}/{plural}/{obj['metadata']['name']}"


class Kube:
    def __init__(self, url: str, token: str, trust: ssl.SSLContext) -> None:
        self._session = aiohttp.ClientSession(
            url,
            headers={"Authorization": f"Bearer {token}", "Accept-Encoding": "identity"},
            connector=aiohttp.TCPConnector(ssl=trust, limit=24),
            timeout=aiohttp.ClientTimeout(total=None, sock_read=120),
        )

    async def close(self) -> None:
        await self._session.close()

    async def answers(self, path: str) -> bool:
        try:
            async with self._session.get(path) as response:
                return response.ok
        except TRANSIENT:
            return False

    async def request(
        self, method: str, path: str, body: Object | None = None, content_type: str = "application/json"
    ) -> Object:
        """Send a request, and retry while the API server is unreachable or overloaded."""
        data = None if body is None else json.dumps(body).encode()
        while True:
            try:
                async with self._session.request(method, path, data=data, headers={"Content-Type": content_type}) as r:
                    reply: Object = await r.json()
                if r.ok:
                    return reply
                if r.status not in (429, 500, 503, 504):
                    raise ApiError(r.status, reply.get("message", ""))
                log.warning("%s %s: %s", method, path, reply.get("message"))
            except TRANSIENT as error:
                log.warning("%s %s: %r", method, path, error)
            await asyncio.sleep(RETRY_SECONDS)

    async def find(self, path: str) -> Object | None:
        try:
            return await self.request("GET", path)
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    async def patch(self, path: str, body: Object, kind: str = "merge") -> Object:
        return await self.request("PATCH", path, body, f"application/{kind}-patch+json")

    async def follow(self, path: str) -> AsyncIterator[tuple[Object, bool]]:
        """Yield each state of each object for ever, and whether it still exists. No deletion is missed."""
        known: dict[str, Object] = {}
        while True:
            listing = await self.request("GET", path)
            before, known = known, {item["metadata"]["uid"]: item for item in listing["items"]}
            for uid in before.keys() - known.keys():
                yield before[uid], False
            for item in listing["items"]:
                yield item, True
            async for item, exists in self._watch(path, listing["metadata"]["resourceVersion"]):
                if exists:
                    known[item["metadata"]["uid"]] = item
                else:
                    known.pop(item["metadata"]["uid"], None)
                yield item, exists
            await asyncio.sleep(RETRY_SECONDS)

    async def _watch(self, path: str, version: str) -> AsyncIterator[tuple[Object, bool]]:
        query = {"watch": "true", "resourceVersion": version}
        try:
            async with self._session.get(
                path, params=query, timeout=aiohttp.ClientTimeout(), read_bufsize=4 << 20, raise_for_status=True
            ) as response:
                async for line in response.content:
                    event = json.loads(line)
                    if event["type"] == "ERROR":
                        return
                    yield event["object"], event["type"] != "DELETED"
        except TRANSIENT as error:
            log.warning("watch of %s: %r", path, error)
