"""The HTTP API with which tests and people look into the simulator and disturb the sandbox."""

import dataclasses
from typing import Any

from aiohttp import web

from sauropod.sandbox.delays import Delays
from sauropod.sandbox.errors import SandboxError
from sauropod.sandbox.servers import Temporal
from sauropod.sandbox.ytsaurus import Simulator

LONGEST_DELAY = 86400


class DelaySettings:
    """The delays in force: a namespace's own if it has any, else the sandbox's."""

    def __init__(self) -> None:
        self._by_namespace: dict[str | None, Delays] = {None: Delays()}

    def __call__(self, namespace: str | None) -> Delays:
        return self._by_namespace.get(namespace, self._by_namespace[None])

    def set(self, namespace: str | None, seconds: dict[str, Any]) -> None:
        known = [field.name for field in dataclasses.fields(Delays)]
        for key, value in seconds.items():
            if key not in known:
                raise ValueError(f"unknown delay {key!r}; the delays are {', '.join(known)}")
            if type(value) not in (int, float) or not 0 <= value <= LONGEST_DELAY:
                raise ValueError(f"{key} must be a number of seconds from 0 to {LONGEST_DELAY}")
        self._by_namespace[namespace] = Delays(**seconds)


def routes(simulator: Simulator, delays: DelaySettings, temporal: Temporal) -> web.RouteTableDef:
    table = web.RouteTableDef()

    @table.get("/clusters/{namespace}/{name}")
    async def report(request: web.Request) -> web.Response:
        namespace, name = request.match_info["namespace"], request.match_info["name"]
        if (found := simulator.report(namespace, name)) is None:
            return _refusal(404, f"the simulator knows no cluster {namespace}/{name}")
        return web.json_response(found)

    @table.put("/clusters/{namespace}/{name}/conditions")
    async def configure(request: web.Request) -> web.Response:
        try:
            simulator.configure(request.match_info["namespace"], request.match_info["name"], await _object(request))
        except ValueError as error:
            return _refusal(400, str(error))
        return web.json_response({})

    @table.get("/delays")
    async def get_delays(request: web.Request) -> web.Response:
        return web.json_response(dataclasses.asdict(delays(request.query.get("namespace"))))

    @table.put("/delays")
    async def set_delays(request: web.Request) -> web.StreamResponse:
        try:
            delays.set(request.query.get("namespace"), await _object(request))
        except ValueError as error:
            return _refusal(400, str(error))
        return await get_delays(request)

    @table.post("/temporal/{action:stop|start|wipe}")
    async def control_temporal(request: web.Request) -> web.Response:
        actions = {"stop": temporal.stop, "start": temporal.start, "wipe": temporal.wipe}
        try:
            await actions[request.match_info["action"]]()
        except SandboxError as error:
            return _refusal(500, str(error))
        return web.json_response({})

    return table


async def _object(request: web.Request) -> dict[str, Any]:
    try:
        body = await request.json()
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the body is not JSON: {error}") from error
    if not isinstance(body, dict):
        raise ValueError("the body must be a JSON object")
    return body


def _refusal(status: int, message: str) -> web.Response:
    return web.json_response({"error": message}, status=status)
