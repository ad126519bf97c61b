"""Rendered values are spelt as the API server stores them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sauropod.model.quantity import parse_quantity
from sauropod.render.objects.canonical import add_quantities, canonical, canonical_quantity

SPELLINGS = {
    2: "2",
    1000: "1k",
    1073741824: "1073741824",
    0.5: "500m",
    "1.5": "1500m",
    "2000m": "2",
    "0Gi": "0",
    "1.5Gi": "1536Mi",
    "1024Mi": "1Gi",
    "1000Mi": "1000Mi",
    "0.5Ki": "512",
    "0.1Gi": "107374182400m",
    "1500M": "1500M",
    "12000M": "12G",
    "1e3": "1e3",
    "1e4": "10e3",
    "1E": "1E",
}


@pytest.mark.parametrize(("given_as", "stored"), SPELLINGS.items())
def test_quantities(given_as, stored):
    assert canonical_quantity(given_as) == stored


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.decimals(0, 5000, places=3), st.sampled_from(["", "m", "k", "M", "G", "Ki", "Mi", "Gi", "Ti", "e2"]))
def test_respelling_keeps_the_amount(number, suffix):
    text = f"{number}{suffix}"
    assert parse_quantity(canonical_quantity(text)) == parse_quantity(text)


def test_sums_keep_the_first_notation():
    assert add_quantities("1Gi", "512Mi") == "1536Mi"
    assert add_quantities(0, "4Gi") == "4Gi"
    assert add_quantities(2, "500m") == "2500m"


def test_empty_values_go_unless_they_mean_something():
    meaningful = {
        "securityContext": {"privileged": False, "runAsUser": 0},
        "tolerations": [{"tolerationSeconds": 0}],
        "storageClassName": "",
        "labelSelector": {},
        "labels": {"blank": "", "limits": "many"},
        "args": ["--config-dir", ""],
    }
    empty = {"readOnly": False, "subPath": "", "ports": [], "nodeSelector": {}, "resources": {"limits": {}}, "x": None}
    assert canonical(meaningful | empty) == meaningful


@pytest.mark.parametrize(
    ("image", "policy"),
    [("a:1", None), ("a@sha256:00", None), ("a", "Always"), ("host:5000/a", "Always"), ("a:latest", "Always")],
)
def test_a_floating_tag_is_always_pulled(image, policy):
    assert canonical({"containers": [{"image": image}]})["containers"][0].get("imagePullPolicy") == policy
