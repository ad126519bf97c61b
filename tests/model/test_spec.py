from decimal import Decimal

import pytest
from pydantic import ValidationError

from sauropod.model.admission import parse_spec
from sauropod.model.files import load_resources
from sauropod.model.quantity import parse_quantity
from sauropod.model.spec import SpecModel, YtsaurusSpec
from tests.harness import specs


@pytest.mark.parametrize(
    ("text", "number"),
    [
        (3, "3"),
        ("500m", "0.5"),
        ("1.5Gi", "1610612736"),
        ("2k", "2000"),
        ("1E", "1e18"),
        ("1E3", "1000"),
        ("1Ei", str(2**60)),
        (".5", "0.5"),
        ("-1n", "-1e-9"),
    ],
)
def test_quantities_are_exact(text, number):
    assert parse_quantity(text) == Decimal(number)


@pytest.mark.parametrize("text", ["", "100GB", "1K", "1 Gi", "1gi", "Gi", "1Gi\n", "1e999999999", "١", True])
def test_other_text_is_no_quantity(text):
    with pytest.raises(ValueError, match="not a quantity"):
        parse_quantity(text)


def test_defaults_apply_only_inside_objects_that_are_present():
    spec = parse_spec(specs.small(oauthService={"host": "id.example"}, httpProxies=[{"chytProxy": {}}]))
    assert (spec.use_short_names, spec.is_managed, spec.enable_full_update) == (True, True, None)
    assert (spec.oauth_service.port, spec.oauth_service.user_info_handler) == (80, None)
    proxies = spec.http_proxies[0]
    assert (proxies.role, proxies.service_type, proxies.chyt_proxy.http_port) == ("default", "NodePort", 8123)


def test_no_roles_differs_from_default_roles():
    assert parse_spec(specs.small()).primary_masters.roles is None
    assert parse_spec(specs.small(primaryMasters=specs.masters(roles=[]))).primary_masters.roles == []


def test_a_spec_cannot_be_edited():
    with pytest.raises(ValidationError, match="frozen"):
        parse_spec(specs.small()).core_image = "other"


def assert_round_trips(raw):
    spec = parse_spec(raw)
    assert spec.model_dump(mode="json", by_alias=True, exclude_unset=True) == raw
    assert YtsaurusSpec.model_validate_json(spec.model_dump_json()) == spec


def test_a_spec_survives_being_stored():
    assert_round_trips(specs.complete(dataNodes=None))


def test_every_conformance_spec_survives_being_stored(shared):
    files = sorted(shared.glob("conformance/cases/*/input.yaml"))
    assert files
    for file in files:
        assert_round_trips(load_resources(file.read_bytes())[0].manifest["spec"])


def test_every_field_is_described():
    models = [SpecModel]
    for model in models:
        models += (each for each in model.__subclasses__() if each.__module__.startswith("sauropod.model.spec"))
        for attribute, info in model.model_fields.items():
            assert info.description, f"{model.__name__}.{attribute}"
