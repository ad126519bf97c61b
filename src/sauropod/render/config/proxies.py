"""HTTP, RPC, TCP and Kafka proxies, and how they tell who a user is."""

import math

from sauropod.model.components import DEFAULT_GROUP, Group
from sauropod.model.rendered import Inputs
from sauropod.model.spec import HTTPProxiesSpec, KafkaProxiesSpec, OauthServiceSpec, RPCProxiesSpec, TCPProxiesSpec
from sauropod.render import names
from sauropod.render.config.connection import driver
from sauropod.render.config.server import server
from sauropod.render.config.tls import encryption_mode, mounted_key_pair
from sauropod.render.config.values import Config, features, given, present, resource, spec_of


def authentication(oauth: OauthServiceSpec | None = None) -> Config:
    return {
        "cypress_cookie_manager": {},
        **_cypress_tokens(),
        **(_oauth(oauth, "cookie", "token") if oauth else {}),
        "require_authentication": True,
    }


def _cypress_tokens() -> Config:
    return {"cypress_user_manager": {}, "cypress_token_authenticator": {"secure": True}}


def _oauth(oauth: OauthServiceSpec, *credentials: str) -> Config:
    info = oauth.user_info_handler
    rewrites = [
        present(match_pattern=each.match_pattern or None, replacement=each.replacement or None)
        for each in (info.login_transformations if info else [])
    ]
    service = present(
        host=oauth.host or "",
        port=oauth.port,
        secure=oauth.secure,
        user_info_endpoint=info.endpoint if info else "",
        user_info_login_field=info.login_field if info else "",
        user_info_error_field=info.error_field if info else None,
        login_transformations=rewrites or None,
    )
    creation = (
        {} if oauth.disable_user_creation is None else {"create_user_if_not_exists": not oauth.disable_user_creation}
    )
    return {"oauth_service": service, **{f"oauth_{kind}_authenticator": creation for kind in credentials}}


def _memory_limits(group: Group) -> Config | None:
    memory = resource(group.instance.resources, "memory")
    return {"total": math.ceil(memory)} if memory else None


def http_proxy(inputs: Inputs, group: Group) -> Config:
    spec = spec_of(group, HTTPProxiesSpec)
    ports = given(spec.http_port, names.HTTP_PORT), given(spec.https_port, names.HTTPS_PORT)
    config = server(inputs, group) | present(
        port=ports[0],
        auth=authentication(inputs.spec.oauth_service),
        coordinator=present(
            enable=True,
            default_role_filter=DEFAULT_GROUP,
            show_ports=ports != (names.HTTP_PORT, names.HTTPS_PORT) or None,
        ),
        driver=driver(inputs),
        role=spec.role,
        memory_limits=_memory_limits(group),
        https_server=_https_server(spec, ports[1]),
    )
    if features(inputs).http_proxy_have_chyt_address:
        # Upstream puts both CHYT servers on `httpPort` where that is set. Differing would restart adopted proxies.
        port = spec.chyt_proxy.http_port if spec.chyt_proxy else None
        config |= present(
            chyt_http_server={"port": given(port, names.CHYT_HTTP_PORT)},
            chyt_https_server=_https_server(spec, given(port, names.CHYT_HTTPS_PORT)),
        )
    return config


def _https_server(spec: HTTPProxiesSpec, port: int) -> Config | None:
    if spec.transport is None or spec.transport.https_secret is None:
        return None
    return {"port": port, "credentials": {**mounted_key_pair(names.HTTPS_SECRET_DIR), "update_period": 60_000}}


def rpc_proxy(inputs: Inputs, group: Group) -> Config:
    """An RPC proxy's config. Users and servers have separate ports only if it has a public address."""
    spec = spec_of(group, RPCProxiesSpec)
    public_bus = None
    if spec.transport and spec.transport.tls_secret is not None:
        mode = encryption_mode(spec.transport.tls_required)
        public_bus = {"encryption_mode": mode, **mounted_key_pair(names.RPC_SECRET_DIR)}
    own = present(role=spec.role, memory_limits=_memory_limits(group), **_cypress_tokens())
    if inputs.spec.oauth_service:
        own |= {**_oauth(inputs.spec.oauth_service, "token"), "require_authentication": True}
    if not features(inputs).rpc_proxy_have_public_address:
        return server(inputs, group, rpc_port=names.RPC_PROXY_PUBLIC_PORT, bus_server=public_bus) | own
    public = {"public_rpc_port": names.RPC_PROXY_PUBLIC_PORT, "public_bus_server": public_bus or {}}
    return server(inputs, group, rpc_port=names.RPC_PROXY_INTERNAL_PORT) | own | public


def tcp_proxy(inputs: Inputs, group: Group) -> Config:
    return server(inputs, group, bus_server=None) | {"role": spec_of(group, TCPProxiesSpec).role}


def kafka_proxy(inputs: Inputs, group: Group) -> Config:
    return server(inputs, group, bus_server=None) | {
        "role": spec_of(group, KafkaProxiesSpec).role,
        "port": names.KAFKA_PORT,
        "auth": authentication(),
    }
