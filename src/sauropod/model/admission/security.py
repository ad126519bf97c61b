"""Rules about TLS: what each setting needs, and what `secureClusterTransports` forbids."""

from collections.abc import Iterator

from sauropod.model.components import Group
from sauropod.model.problems import Problem
from sauropod.model.spec import ClusterFeatures, HTTPTransportSpec, InstanceSpec, RPCTransportSpec, YtsaurusSpec

_WHEN_SECURE = "with clusterFeatures.secureClusterTransports"


def check_security(spec: YtsaurusSpec, groups: list[Group]) -> Iterator[Problem]:
    features = spec.cluster_features or ClusterFeatures()
    secure = bool(features.secure_cluster_transports)
    if secure and not features.rpc_proxy_have_public_address:
        yield Problem("spec.clusterFeatures.rpcProxyHavePublicAddress", f"must be true {_WHEN_SECURE}")
    if secure and not features.http_proxy_have_https_address:
        yield Problem("spec.clusterFeatures.httpProxyHaveHttpsAddress", f"must be true {_WHEN_SECURE}")
    if spec.native_transport:
        yield from _native("spec.nativeTransport", spec.native_transport, secure)
    elif secure:
        yield Problem("spec.nativeTransport", f"is required {_WHEN_SECURE}")
    for group in groups:
        if isinstance(group.spec, InstanceSpec) and group.spec.native_transport and not group.kind.is_loosely_checked:
            yield from _native(f"{group.field_path}.nativeTransport", group.spec.native_transport, secure)
    for at, proxies in enumerate(spec.rpc_proxies):
        path, transport = f"spec.rpcProxies[{at}].transport", proxies.transport or RPCTransportSpec()
        if not transport.tls_secret and (secure or transport.tls_required):
            yield Problem(f"{path}.tlsSecret", "is required when only TLS connections are accepted")
        if secure:
            yield from _verified_tls_only(path, transport)
    yield from _http_proxies(spec, features)


def _native(path: str, transport: RPCTransportSpec, secure: bool) -> Iterator[Problem]:
    if not transport.tls_secret and (secure or transport.tls_required or not transport.tls_insecure):
        yield Problem(f"{path}.tlsSecret", "is required: servers need a certificate")
    if not transport.tls_client_secret and (secure or (transport.tls_required and not transport.tls_insecure)):
        yield Problem(f"{path}.tlsClientSecret", "is required: servers check their clients' certificates")
    if secure:
        yield from _verified_tls_only(path, transport)


def _verified_tls_only(path: str, transport: RPCTransportSpec) -> Iterator[Problem]:
    if not transport.tls_required:
        yield Problem(f"{path}.tlsRequired", f"must be true {_WHEN_SECURE}")
    if transport.tls_insecure:
        yield Problem(f"{path}.tlsInsecure", f"must be false {_WHEN_SECURE}")


def _http_proxies(spec: YtsaurusSpec, features: ClusterFeatures) -> Iterator[Problem]:
    for at, proxies in enumerate(spec.http_proxies):
        path, transport = f"spec.httpProxies[{at}].transport", proxies.transport or HTTPTransportSpec()
        if features.secure_cluster_transports and not transport.disable_http:
            yield Problem(f"{path}.disableHttp", f"must be true {_WHEN_SECURE}")
        if transport.https_secret:
            continue
        if features.http_proxy_have_https_address:
            yield Problem(f"{path}.httpsSecret", "is required with clusterFeatures.httpProxyHaveHttpsAddress")
        elif spec.ui and spec.ui.secure and proxies.role == "default":
            yield Problem(f"{path}.httpsSecret", "is required with ui.secure")
