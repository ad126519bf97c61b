"""The servers that clients connect to."""

from sauropod.model.spec.base import Int32, LocalObjectReference, SpecModel, field
from sauropod.model.spec.instance import InstanceSpec, RPCTransportSpec

_ROLE = "Names this group; clients choose proxies by role."
_SERVICE_TYPE = "Type of the Service in front of the proxies."


class HTTPTransportSpec(SpecModel):
    https_secret: LocalObjectReference | None = field("TLS Secret with which HTTPS is served.")
    disable_http: bool | None = field("Serve HTTPS only.")


class CHYTProxySpec(SpecModel):
    http_port: Int32 = field("Port for ClickHouse queries over HTTP.", 8123)
    http_node_port: Int32 | None = field("Node port for httpPort.")
    https_port: Int32 = field("Port for ClickHouse queries over HTTPS.", 8443)
    https_node_port: Int32 | None = field("Node port for httpsPort.")


class HTTPProxiesSpec(InstanceSpec):
    service_type: str = field(_SERVICE_TYPE, "NodePort")
    http_port: Int32 = field("Port for HTTP.", 80)
    https_port: Int32 = field("Port for HTTPS.", 443)
    http_node_port: Int32 | None = field("Node port for httpPort.")
    https_node_port: Int32 | None = field("Node port for httpsPort.")
    chyt_proxy: CHYTProxySpec | None = field("Ports for ClickHouse clients.")
    role: str = field(_ROLE, "default", min_length=1)
    transport: HTTPTransportSpec | None = field("TLS towards clients.")


class RPCProxiesSpec(InstanceSpec):
    service_type: str | None = field(_SERVICE_TYPE)
    node_port: Int32 | None = field("Node port of that Service.")
    role: str = field(_ROLE, "default", min_length=1)
    transport: RPCTransportSpec | None = field("TLS towards clients.")


class TCPProxiesSpec(InstanceSpec):
    service_type: str | None = field(_SERVICE_TYPE)
    min_port: Int32 = field("First forwarded port.", 32000)
    port_count: Int32 = field("How many ports are forwarded.", 20)
    role: str = field(_ROLE, "default", min_length=1)


class KafkaProxiesSpec(InstanceSpec):
    service_type: str | None = field(_SERVICE_TYPE)
    role: str = field(_ROLE, "default", min_length=1)


class OauthUserLoginTransformation(SpecModel):
    match_pattern: str | None = field("RE2 expression to find in the login.")
    replacement: str | None = field("What a match becomes.")


class OauthUserInfoHandlerSpec(SpecModel):
    endpoint: str = field("Path that describes a token's user.", "user/info")
    login_field: str = field("Key of the login in the reply.", "nickname")
    error_field: str | None = field("Key of the error in the reply.")
    login_transformations: list[OauthUserLoginTransformation] = field(
        "Rewrites, in order, that turn a login into a user name.", list
    )


class OauthServiceSpec(SpecModel):
    host: str | None = field("The OAuth server's host.", min_length=1)
    port: int = field("The OAuth server's port.", 80)
    secure: bool = field("Reach it over HTTPS.", False)
    user_info_handler: OauthUserInfoHandlerSpec | None = field("How a token's user is looked up.")
    disable_user_creation: bool | None = field("Admit only users who already exist.")
