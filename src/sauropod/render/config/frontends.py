"""The services that are not YTsaurus servers: the web interface and the Strawberry controller."""

from sauropod.model.components import Group
from sauropod.model.rendered import Inputs
from sauropod.model.spec import StrawberryControllerSpec, UISpec
from sauropod.render import names
from sauropod.render.config.connection import address_resolver
from sauropod.render.config.tls import bus_of
from sauropod.render.config.values import Config, by_key, given, present, spec_of

_STRAWBERRY_ROOT = "//sys/strawberry"


def ui_clusters(inputs: Inputs, group: Group) -> Config:
    ui = spec_of(group, UISpec)
    cluster = present(
        id=inputs.name,
        name=inputs.name,
        proxy=names.http_proxy_address(inputs),
        externalProxy=ui.external_proxy,
        secure=ui.secure,
        authentication="basic",
        group=given(ui.group, "My YTsaurus clusters"),
        theme=ui.theme,
        environment=ui.environment,
        description=given(ui.description, "My first YTsaurus. Handle with care."),
        primaryMaster={"cellTag": inputs.spec.primary_masters.cell_tag},
        urls=ui.urls and present(icon=ui.urls.icon, icon2x=ui.urls.icon2x, iconbig=ui.urls.iconbig),
    )
    return {"clusters": [cluster]}


def ui_settings(inputs: Inputs, group: Group) -> Config:
    ui = spec_of(group, UISpec)
    return present(odinBaseUrl=ui.odin_base_url, uiSettings=present(directDownload=ui.direct_download) or None)


def _families(spec: StrawberryControllerSpec) -> list[str]:
    return given(spec.controller_families, ["chyt", "jupyt"])


def strawberry(inputs: Inputs, group: Group) -> Config:
    spec = spec_of(group, StrawberryControllerSpec)
    proxy = names.http_proxy_address(inputs)
    return {
        "location_proxies": [proxy],
        "strawberry": {"root": _STRAWBERRY_ROOT, "stage": "production", "robot_username": group.kind.user},
        "controllers": by_key({family: _chyt(inputs) if family == "chyt" else {} for family in _families(spec)}),
        "http_api_endpoint": f":{names.STRAWBERRY_PORT}",
        "http_location_aliases": {proxy: [inputs.name]},
        "http_controller_mappings": by_key(_routes(spec)),
    }


def _routes(spec: StrawberryControllerSpec) -> dict[str, str]:
    """Which family answers for which host name."""
    default = given(spec.default_route_family, "chyt")
    if spec.external_proxy is None:
        return {"*": default}
    return {"*" if family == default else f"{family}.{spec.external_proxy}": family for family in _families(spec)}


def _chyt(inputs: Inputs) -> Config:
    """The CHYT controller's config. Cliques run as operations, so it puts the bus's keys into their vault."""
    bus = bus_of(inputs)
    pems = [bus.ca, *bus.client_pair.values(), *bus.server_pair.values()]
    return present(
        address_resolver=address_resolver(inputs),
        bus_server=None if bus.transport is None else bus.server(vault=True),
        secure_vault_files=by_key({pem.vault_key: pem.file for pem in pems if pem.vault_key}) or None,
    )


def strawberry_init_cluster(inputs: Inputs) -> Config:
    assert inputs.spec.strawberry is not None
    return {
        "proxy": names.http_proxy_address(inputs),
        "strawberry_root": _STRAWBERRY_ROOT,
        "families": _families(inputs.spec.strawberry),
    }
