"""The scripts that prepare a pod, run under bash as the kubelet would run them."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sauropod.render.objects import scripts

AWKWARD = [
    "it's",
    'say "hi"',
    "$(touch owned)",
    "`touch owned`",
    "$(K8S_POD_NAME)",
    "a$$b",
    "two  words",
    "данные",
    "*",
]
POD = {"K8S_POD_NAME": "ms-0", "K8S_POD_NAMESPACE": "yt", "K8S_NODE_NAME": "node-7"}
TEMPLATE = "{K8S_POD_NAME} {K8S_POD_NAMESPACE} {K8S_NODE_NAME} {POD_FQDN} {POD_SHORT_HOSTNAME} {K8S_POD_NAME}"
FILLED = "ms-0 yt node-7 name-f name-s ms-0"


def as_the_kubelet_expands(word):
    return re.sub(r"\$\$|\$\(([^)]*)\)", lambda found: "$" if found[0] == "$$" else POD.get(found[1], found[0]), word)


@pytest.fixture
def run(tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    (tools / "hostname").write_text('#!/bin/sh\n[ -z "$UNRESOLVABLE" ] && echo "name$1"\n')
    (tools / "hostname").chmod(0o755)

    def run(command, expand=True, **variables):
        words = [as_the_kubelet_expands(word) if expand else word for word in map(str, command)]
        environment = POD | variables | {"PATH": f"{tools}:{os.environ['PATH']}"}
        return subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=30)

    yield run
    assert not list(tmp_path.rglob("owned"))


def test_locations_are_made_under_exactly_their_names(run, tmp_path):
    command = scripts.make_directories([f"{tmp_path}/disk/{name}/chunks" for name in AWKWARD])
    assert run(command).returncode == run(command).returncode == 0
    assert sorted(path.parent.name for path in tmp_path.glob("disk/*/chunks")) == sorted(AWKWARD)


def test_a_server_without_locations_starts(run):
    assert run(scripts.make_directories([])).returncode == 0


def test_a_broken_disk_is_reported_and_keeps_no_other_from_service(run, tmp_path):
    (tmp_path / "broken").touch()
    result = run(scripts.make_directories([f"{tmp_path}/broken/chunks", f"{tmp_path}/sound/chunks"]))
    assert result.returncode == 0
    assert "broken/chunks" in result.stderr
    assert (tmp_path / "sound/chunks").is_dir()


@pytest.mark.parametrize("name", AWKWARD)
def test_only_the_placeholders_of_a_config_change(run, tmp_path, name):
    source, target = tmp_path / "in" / name, tmp_path / "out" / name
    source.mkdir(parents=True)
    target.mkdir(parents=True)
    rest = f" {{OTHER}} & \\1 %s {name}\n\n"
    (source / "a.yson").write_text(TEMPLATE + rest)
    (source / "b.yaml").write_text("{K8S_NODE_NAME}")
    assert run(scripts.fill_templates(str(target), [f"{source}/a.yson", f"{source}/b.yaml"])).returncode == 0
    assert (target / "a.yson").read_text() == FILLED + rest
    assert (target / "b.yaml").read_text() == "node-7"

    (source / "b.yaml").write_text("edited on {K8S_NODE_NAME}")
    assert run([target / "postprocess-config.sh"], expand=False).returncode == 0
    assert (target / "b.yaml").read_text() == "edited on node-7"


def test_a_missing_template_fails_the_pod(run, tmp_path):
    assert run(scripts.fill_templates(str(tmp_path), ["/nowhere/a.yson"])).returncode != 0
    assert not (tmp_path / "a.yson").exists()


@pytest.mark.parametrize(("template", "starts"), [("{K8S_POD_NAME}", True), ("{POD_FQDN}", False)])
def test_an_unresolvable_host_name_matters_only_to_a_config_that_holds_it(run, tmp_path, template, starts):
    (tmp_path / "a.yson").write_text(template)
    result = run(scripts.fill_templates(f"{tmp_path}/tools", [f"{tmp_path}/a.yson"]), UNRESOLVABLE="1")
    assert (result.returncode == 0) == starts


def test_the_log_sidecar_starts_on_a_freshly_filled_config(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "it's.yaml").write_text(TEMPLATE)
    result = run(scripts.fill_and_run(f"{tmp_path}/out", f"{tmp_path}/it's.yaml", ["cat", f"{tmp_path}/out/it's.yaml"]))
    assert result.stdout.endswith(FILLED)


def test_the_masters_binary_is_shared_again_after_a_restart(run, tmp_path):
    shared, binary = tmp_path / "$(touch owned) x", tmp_path / "server"
    shared.mkdir()
    (shared / "ytserver-master").write_text("old")
    binary.write_text("new")
    assert run(scripts.share_binary(str(binary), str(shared)), expand=False).returncode == 0
    deadline = time.monotonic() + 30
    while not ((shared / "ytserver-all").exists() and (shared / "ytserver-master").exists()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert (shared / "ytserver-master").read_text() == "new"


@pytest.mark.parametrize(
    "command",
    [
        scripts.make_directories([]),
        scripts.fill_templates("", []),
        scripts.fill_and_run("", "", []),
        scripts.share_binary("", ""),
    ],
    ids=lambda command: command[3],
)
def test_shellcheck_finds_nothing(command):
    shellcheck = [Path(sys.executable).with_name("shellcheck"), "--shell=bash", "-"]
    result = subprocess.run(shellcheck, input=command[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
