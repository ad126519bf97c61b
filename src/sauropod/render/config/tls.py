"""Encryption of the bus, YTsaurus's native transport, and of the proxies' public ports."""

from dataclasses import dataclass

from sauropod.model.rendered import Inputs
from sauropod.model.spec import InstanceSpec, RPCTransportSpec
from sauropod.render import names
from sauropod.render.config.values import Config, present

SYSTEM_CA_FILE = f"{names.CA_ROOT_BUNDLE_DIR}/{names.CA_ROOT_BUNDLE_FILE}"


@dataclass(frozen=True)
class Pem:
    """A certificate or key that is mounted into pods."""

    file: str
    vault_key: str = ""
    """Its name in an operation's secure vault. Jobs cannot see the pod's files, and get it from there."""

    @property
    def variable(self) -> str:
        return self.vault_key and f"YT_SECURE_VAULT_{self.vault_key}"

    def source(self, vault: bool) -> Config:
        return present(environment_variable=(vault and self.variable) or None, file_name=self.file)


def _key_pair(directory: str, vault_prefix: str) -> Config:
    return {
        "cert_chain": Pem(f"{directory}/tls.crt", f"{vault_prefix}_CERTIFICATE"),
        "private_key": Pem(f"{directory}/tls.key", f"{vault_prefix}_PRIVATE_KEY"),
    }


_CLUSTER_CA = Pem(f"{names.CA_BUNDLE_DIR}/{names.CA_BUNDLE_FILE}", "YT_BUS_CA_BUNDLE")
_SERVER_PAIR = _key_pair(names.BUS_SERVER_SECRET_DIR, "YT_BUS_SERVER")
_CLIENT_PAIR = _key_pair(names.BUS_CLIENT_SECRET_DIR, "YT_BUS_CLIENT")


@dataclass(frozen=True)
class Bus:
    """The bus settings of one group, or of the cluster as a whole."""

    transport: RPCTransportSpec | None
    ca: Pem

    @property
    def encrypted(self) -> bool:
        return self.transport is not None and self.transport.tls_secret is not None

    @property
    def client_verifies(self) -> bool:
        return self.transport is not None and bool(self.transport.tls_required or not self.transport.tls_insecure)

    @property
    def server_pair(self) -> dict[str, Pem]:
        return _SERVER_PAIR if self.encrypted else {}

    @property
    def client_pair(self) -> dict[str, Pem]:
        return _CLIENT_PAIR if self.transport and self.transport.tls_client_secret is not None else {}

    def server(self, *, vault: bool = False) -> Config:
        required = self.transport is not None and bool(self.transport.tls_required)
        verifies = required and self.transport is not None and not self.transport.tls_insecure
        return self._side(self.server_pair, required=required, verifies=verifies, vault=vault)

    def client(self, *, vault: bool = False) -> Config | None:
        if not self.encrypted:
            return None
        return self._side(self.client_pair, required=self.client_verifies, verifies=self.client_verifies, vault=vault)

    def _side(self, pair: dict[str, Pem], *, required: bool, verifies: bool, vault: bool) -> Config:
        peer = self.transport and self.transport.tls_peer_alternative_host_name
        return present(
            encryption_mode=encryption_mode(required),
            **{key: pem.source(vault) for key, pem in pair.items()},
            ca=self.ca.source(vault) if verifies else None,
            verification_mode="full" if verifies else "none",
            peer_alternative_host_name=peer if verifies and peer else None,
        )


def bus_of(inputs: Inputs, instance: InstanceSpec | None = None) -> Bus:
    """The bus settings in effect. A group's own `nativeTransport` replaces the cluster's whole."""
    transport = (instance and instance.native_transport) or inputs.spec.native_transport
    return Bus(transport, Pem(SYSTEM_CA_FILE) if inputs.spec.ca_bundle is None else _CLUSTER_CA)


def encryption_mode(required: bool | None) -> str:
    return "required" if required else "optional"


def mounted_key_pair(directory: str) -> Config:
    return {"cert_chain": {"file_name": f"{directory}/tls.crt"}, "private_key": {"file_name": f"{directory}/tls.key"}}
