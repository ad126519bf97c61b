"""The Kubernetes API, with objects as plain JSON and failures classed as retryable or final."""

import asyncio
import json
import os
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self
from urllib.parse import quote
from urllib.request import getproxies

import aiohttp

from sauropod.model import marks, operations, policy_resource, rollout, update
from sauropod.model.disclosure import free_text_in, without_text
from sauropod.model.errors import UserError
from sauropod.model.manifests import name_of
from sauropod.model.rendered import Manifest
from sauropod.model.resources import RESOURCE_KINDS
from sauropod.model.wire import shorten

API: dict[str, tuple[str, str]] = {
    "ConfigMap": ("v1", "configmaps"),
    "Event": ("v1", "events"),
    "Namespace": ("v1", "namespaces"),
    "Node": ("v1", "nodes"),
    "PersistentVolumeClaim": ("v1", "persistentvolumeclaims"),
    "Pod": ("v1", "pods"),
    "ResourceQuota": ("v1", "resourcequotas"),
    "Secret": ("v1", "secrets"),
    "Service": ("v1", "services"),
    "ControllerRevision": ("apps/v1", "controllerrevisions"),
    "Deployment": ("apps/v1", "deployments"),
    "StatefulSet": ("apps/v1", "statefulsets"),
    "Job": ("batch/v1", "jobs"),
    "PodDisruptionBudget": ("policy/v1", "poddisruptionbudgets"),
    "CustomResourceDefinition": ("apiextensions.k8s.io/v1", "customresourcedefinitions"),
    "SelfSubjectAccessReview": ("authorization.k8s.io/v1", "selfsubjectaccessreviews"),
    "SelfSubjectReview": ("authentication.k8s.io/v1", "selfsubjectreviews"),
    "Lease": ("coordination.k8s.io/v1", "leases"),
    **{kind: (marks.API_VERSION, each.plural) for kind, each in RESOURCE_KINDS.items()},
    **{each.KIND: (update.API_VERSION, each.PLURAL) for each in (update, policy_resource, operations, rollout)},
}
"""Each kind's API version and resource name."""

_TIMEOUT = 20
_PAGE = 500
_LOG_BYTES = 1 << 20
_CONNECTIONS = 50
"""Each costs a third of a megabyte in TLS buffers."""
_WATCH_SECONDS = 300
_QUOTA_OR_ROLE = re.compile(r' is forbidden: (exceeded quota: |failed quota: |User "[^"]*" cannot \w+ resource )')
"""These refusals quote no free text, and preflight reads their words and amounts."""
_NETWORK_ERRORS = (aiohttp.ClientError, OSError, TimeoutError)


class KubeError(UserError):
    def __init__(self, what: str, status: int, message: str) -> None:
        super().__init__(shorten(f"{what}: {' '.join(message.split())}", 600))
        self.status = status
        """The HTTP status, or 0 if there was no reply."""

    @property
    def retryable(self) -> bool:
        """401 counts, because tokens rotate; 404 and 409, because the object changed under us."""
        return self.status in (0, 401, 404, 408, 409, 410, 429) or self.status >= 500


@dataclass(frozen=True)
class Login:
    """A kubeconfig's credentials, which an exec plugin or a token file may replace."""

    loader: Any
    settings: Any
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def token(self) -> str | None:
        token: str | None = self.settings.api_key.get("BearerToken")
        return token

    async def renew(self, refused: str | None) -> bool:
        """Gets another token than the one that was refused, and says whether there is one. The context stays."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_TIMEOUT), self.lock:
                if self.token == refused:
                    await self.loader.load_and_set(self.settings)
        return self.token != refused


@dataclass(frozen=True)
class Kube:
    api: Any
    manager: str = "sauropod"
    """The field manager, by which an update's record tells who asked."""
    guard: Callable[[], Awaitable[None]] | None = None
    """Awaited before each write. It raises if the writer no longer has the right to."""
    login: Login | None = None
    """Absent in a pod, where the client library itself rereads the token."""
    dry_run: bool = False

    @classmethod
    @asynccontextmanager
    async def connect(cls, manager: str = "sauropod", watches: int = 0) -> AsyncIterator[Self]:
        """By the standard rules: KUBECONFIG, then ~/.kube/config, then the pod's service account."""
        from kubernetes.aio import client, config

        settings = client.Configuration()
        settings.connection_pool_maxsize = _CONNECTIONS + watches  # each watch keeps one for itself
        # Trusting the environment costs each request two trips to a thread.
        settings.client_session_kwargs = {"trust_env": "https" in getproxies()}
        login = None
        try:
            if _in_cluster():
                config.load_incluster_config(client_configuration=settings)
            else:
                paths = os.environ.get("KUBECONFIG") or "~/.kube/config"  # the library reads it only when imported
                login = Login(await config.load_kube_config(paths, client_configuration=settings), settings)
        except config.ConfigException as error:
            raise UserError(f"cannot configure Kubernetes: {error} Set KUBECONFIG.") from None
        async with client.ApiClient(settings) as api:
            yield cls(api, manager, login=login)

    def acting_as(self, manager: str) -> Self:
        return replace(self, manager=manager)

    def guarded(self, guard: Callable[[], Awaitable[None]]) -> Self:
        return replace(self, guard=guard)

    def rehearsing(self) -> Self:
        """The API server judges this client's writes and stores none. Its deletions are not even sent."""
        return replace(self, dry_run=True, guard=None)

    async def log(self, pod: Manifest, container: str, lines: int, *, previous: bool = False) -> str:
        """The last lines that a container has printed."""
        query = {"container": container, "tailLines": lines, "limitBytes": _LOG_BYTES, "previous": previous and "true"}
        async with self._request("GET", *_place(pod), subresource="log", query=query, accept="*/*") as response:
            return (await response.read()).decode(errors="replace")

    async def get(self, kind: str, namespace: str | None, name: str, *, metadata_only: bool = False) -> Manifest | None:
        try:
            return await self._json("GET", kind, namespace, name, accept=_accept(metadata_only))
        except KubeError as error:
            if error.status != 404:
                raise
            return None

    async def list(
        self, kind: str, namespace: str | None, selector: str = "", *, metadata_only: bool = False
    ) -> list[Manifest]:
        return [item async for page in self.pages(kind, namespace, selector, metadata_only) for item in page["items"]]

    async def pages(
        self, kind: str, namespace: str | None, selector: str, metadata_only: bool
    ) -> AsyncIterator[Manifest]:
        query: dict[str, Any] = {"labelSelector": selector, "limit": _PAGE}
        while True:
            page = await self._json("GET", kind, namespace, query=query, accept=_accept(metadata_only, "List"))
            page["items"] = [item | {"apiVersion": API[kind][0], "kind": kind} for item in page["items"] or ()]
            yield page
            if not (token := page["metadata"].get("continue")):
                return
            query["continue"] = token

    async def watch(
        self, kind: str, namespace: str | None, selector: str, metadata_only: bool, version: str
    ) -> AsyncIterator[tuple[str, Manifest]]:
        """Events after `version`, until the server ends the watch. An expired version is a KubeError 410."""
        query = {
            "labelSelector": selector,
            "watch": "true",
            "allowWatchBookmarks": "true",
            "resourceVersion": version,
            "timeoutSeconds": _WATCH_SECONDS,
        }
        accept, timeout = _accept(metadata_only), _WATCH_SECONDS + _TIMEOUT
        async with self._request("GET", kind, namespace, query=query, accept=accept, timeout=timeout) as response:
            async for line in response.content:
                event = json.loads(line)
                if event["type"] == "ERROR":
                    raise KubeError(f"watch {kind}", event["object"]["code"], event["object"]["message"])
                yield event["type"], event["object"]

    async def create(self, manifest: Manifest) -> Manifest:
        return await self._write("POST", manifest["kind"], manifest["metadata"].get("namespace"), body=manifest)

    async def replace(self, manifest: Manifest, subresource: str = "") -> Manifest:
        """Fails with 409 unless the object still has the manifest's resourceVersion."""
        metadata = {key: value for key, value in manifest["metadata"].items() if key != "managedFields"}  # they stay
        body = manifest | {"metadata": metadata}
        return await self._write("PUT", *_place(manifest), subresource=subresource, body=body)

    async def patch(self, live: Manifest, patch: Manifest, subresource: str = "", *, strict: bool = True) -> Manifest:
        """A merge patch. When strict, it fails with 409 if the object has changed since `live` was read."""
        key = "resourceVersion" if strict else "uid"
        body = patch | {"metadata": patch.get("metadata", {}) | {key: live["metadata"][key]}}
        return await self._write("PATCH", *_place(live), subresource=subresource, body=body)

    async def delete(self, live: Manifest, propagation: str = "Background", *, force: bool = False) -> None:
        """Deletes this very object, and never a later one of the same name. By `force`, no kubelet need confirm it."""
        options: Manifest = {"propagationPolicy": propagation, "preconditions": {"uid": live["metadata"]["uid"]}}
        options |= {"gracePeriodSeconds": 0} if force else {}
        await self._unless_gone(self._write("DELETE", *_place(live), body=options))

    async def evict(self, pod: Manifest, *, dry_run: bool = False) -> bool:
        """Like `delete`, but gives False if a disruption budget refuses it."""
        eviction = {
            "apiVersion": "policy/v1",
            "kind": "Eviction",
            "metadata": {"name": name_of(pod), "namespace": pod["metadata"]["namespace"]},
            "deleteOptions": {"preconditions": {"uid": pod["metadata"]["uid"]}},
        }
        send = partial(self._json, query={"dryRun": "All"}) if dry_run else self._write
        try:
            await self._unless_gone(send("POST", *_place(pod), subresource="eviction", body=eviction))
        except KubeError as error:
            if error.status != 429:
                raise
            return False
        return True

    @staticmethod
    async def _unless_gone(request: Awaitable[Manifest]) -> None:
        try:
            await request
        except KubeError as error:
            if error.status not in (404, 409):
                raise

    async def _write(self, method: str, kind: str, namespace: str | None, name: str = "", **options: Any) -> Manifest:
        if self.dry_run and method == "DELETE":
            return {}
        query = {} if method == "DELETE" else {"fieldManager": self.manager, "dryRun": self.dry_run and "All"}
        return await self._json(method, kind, namespace, name, guard=self.guard, query=query, **options)

    async def _json(self, *where: Any, guard: Callable[[], Awaitable[None]] | None = None, **options: Any) -> Manifest:
        async def send() -> Manifest:
            if guard:
                await guard()
            async with self._request(*where, **options) as response:
                reply: Manifest = json.loads(await response.read())
                return reply

        token = self.login.token if self.login else None
        try:
            return await send()
        except KubeError as error:
            if error.status != 401 or not self.login or not await self.login.renew(token):
                raise
        return await send()

    @asynccontextmanager
    async def _request(
        self,
        method: str,
        kind: str,
        namespace: str | None,
        name: str = "",
        *,
        subresource: str = "",
        query: Mapping[str, Any] | None = None,
        body: Manifest | None = None,
        accept: str = "application/json",
        timeout: float = _TIMEOUT,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        version, plural = API[kind]
        scope = ["namespaces", namespace] if namespace else []
        parts = ["apis" if "/" in version else "api", *version.split("/"), *scope, plural, name, subresource]
        path = "".join(f"/{quote(part, safe='')}" for part in parts if part)
        content, payload = _encoded(method, kind, body)
        what = f"{method} {plural}{f'/{name}' if name else ''}"
        try:
            _, url, headers, _, _ = await self.api.param_serialize(
                method,
                path,
                query_params=[(key, value) for key, value in (query or {}).items() if value],
                header_params={"Accept": accept, "Content-Type": content},
                auth_settings=["BearerToken"],
            )
            reply = await self.api.call_api(method, url, headers, payload, _request_timeout=timeout)
            async with reply.response as response:
                if response.status >= 400:
                    is_json = response.content_type == "application/json"
                    message = (await response.json()).get("message", "") if is_json else await response.text()
                    if response.status == 404 and not name and "." in version:
                        message = f"the CRD {plural}.{version.partition('/')[0]} is not installed"
                    raise KubeError(what, response.status, refusal_for(message, body))
                yield response
        except _NETWORK_ERRORS as error:
            reason = str(error) or "no reply in time"
            raise KubeError(what, 0, f"cannot reach Kubernetes at {self.api.configuration.host}: {reason}") from None


def refusal_for(message: str, body: Manifest | None) -> str:
    """The API server's message, without the free text of the object that it refuses."""
    return without_text(message, free_text_in(body), parts=not _QUOTA_OR_ROLE.search(message))


def current_namespace() -> str:
    """That of the kubeconfig's context, as for kubectl."""
    from kubernetes.aio import config

    try:
        return str(config.list_kube_config_contexts()[1]["context"].get("namespace") or "default")
    except config.ConfigException:
        return "default"


def _encoded(method: str, kind: str, body: Manifest | None) -> tuple[str, Any]:
    if (method, kind) != ("POST", "ControllerRevision"):
        return "application/merge-patch+json" if method == "PATCH" else "application/json", body
    # A revision's data must never change by a byte, yet any patch of its labels makes the API server encode it anew.
    # Sent as YAML, it is in the server's own encoding from the start.
    text = json.dumps(body, ensure_ascii=False)
    return "application/yaml", re.sub(r"[^ -~]", lambda found: f"\\U{ord(found[0]):08x}", text)


def _in_cluster() -> bool:
    has_kubeconfig = os.environ.get("KUBECONFIG") or os.path.exists(os.path.expanduser("~/.kube/config"))
    return not has_kubeconfig and "KUBERNETES_SERVICE_HOST" in os.environ


def _place(manifest: Manifest) -> tuple[str, str | None, str]:
    return manifest["kind"], manifest["metadata"].get("namespace"), name_of(manifest)


def _accept(metadata_only: bool, suffix: str = "") -> str:
    return "application/json" + (f";as=PartialObjectMetadata{suffix};g=meta.k8s.io;v=v1" if metadata_only else "")
