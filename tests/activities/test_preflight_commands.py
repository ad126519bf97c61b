"""Preflight's commands under a real shell, and how a server's words are quoted."""

import subprocess

from sauropod.cluster.logs import quotable
from sauropod.cluster.update.preflight.binaries import ignored_paths
from sauropod.model.rendered import Inputs
from sauropod.render import preflight
from sauropod.render.rendering import rendering_of
from tests.harness import specs

PRETTY = r"""{
    "logging" = {
        "flush_perod" = "hunter2";
        "odd \"key\"" = [
            "a\" = hunter2";
        ];
    };
    "note" = 1;
}"""


def trial(**overrides):
    inputs = Inputs.model_validate({"name": "yt", "namespace": "ns", "spec": specs.small(), "overrides": overrides})
    return preflight.trial(rendering_of(inputs).revisions["ms"], specs.NEW, lists_ignored=True)


def test_a_trial_prints_keys_and_exit_codes_but_no_value(tmp_path):
    binary = tmp_path / "ytserver-master"
    binary.write_text(f"#!/bin/sh\ncat <<'END'\n{PRETTY}\nEND\nexit 2\n")
    binary.chmod(0o755)
    results = {}
    for container in trial().containers[:2]:
        command = [str(binary) if word.endswith("/ytserver-master") else word for word in container["command"]]
        results[container["name"]] = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (results["load"].returncode, results["load"].stdout) == (2, "")
    assert "hunter2" not in results["ignored"].stdout
    paths = {"/logging", "/logging/flush_perod", '/logging/odd "key"', "/note"}
    assert ignored_paths(results["ignored"].stdout) == paths
    assert ignored_paths("unknown option 'config-unrecognized'") is None


def test_a_trials_config_has_its_placeholders_filled():
    (text,) = trial(**{"ytserver-master.yson": '{a="{POD_FQDN} {POD_SHORT_HOSTNAME}"}'}).files.values()
    assert '"ms-0.masters.ns.svc ms-0"' in text and "{K8S_" not in text


def test_a_quoted_error_has_its_messages_and_none_of_the_users_values():
    log = (
        "(NYT::TErrorException) Error loading config file /config/a.yson\n"
        "    origin          ms-0 (pid 1)\n"
        '  Error parsing value "pa\\"ss" of /dsn\n'
        "      datetime        2026-02-02T18:11:24Z\n"
        " 1. 0x0000000012345678 in NYT::Abort()\n"
        "    bad input: hunter2\n"
    )
    assert quotable(log, ['{dsn="pa\\"ss"; deep={list=[hunter2]}}', "{not yson"]) == (
        'Error loading config file /config/a.yson: Error parsing value "<hidden>" of /dsn: bad input: <hidden>'
    )
