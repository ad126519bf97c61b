"""The oldest versions that the installation guide names."""

import re

import yaml

from tests.deploy.chart import CHART, ROOT


def minimums():
    table = (ROOT / "docs" / "install.md").read_text().partition("| Needs at least |")[2].partition("\n\n")[0]
    return dict(re.findall(r"^\| (\w+) (\d+\.\d+) \|", table, re.MULTILINE))


def test_the_guide_names_a_minimum_version_of_each_dependency():
    assert minimums().keys() >= {"Kubernetes", "Temporal", "YTsaurus"}


def test_the_chart_asks_for_the_same_kubernetes():
    """Without `-0`, Helm refuses versions with a suffix, such as those of EKS and GKE."""
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["kubeVersion"] == f">={minimums()['Kubernetes']}.0-0"
