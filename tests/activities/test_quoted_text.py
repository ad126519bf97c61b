"""What a container or the kubelet says about a pod loses the user's free text before a blocker quotes it."""

import pytest

from sauropod.clients.kube import refusal_for
from sauropod.cluster.logs import add_last_words
from sauropod.cluster.observation import observe
from sauropod.model import marks
from sauropod.model.blocker import pod_failure
from sauropod.store.revisions import Revisions
from tests.activities.memory import MemoryKube
from tests.harness import specs
from tests.model.situations import rendering

SAID = "/usr/bin/tool: cannot log in with hunter2, --pin=4711 or swordfish"


@pytest.mark.parametrize(
    "state",
    [{"terminated": {"exitCode": 1, "message": SAID}}, {"waiting": {"reason": "RunContainerError", "message": SAID}}],
)
async def test_a_containers_message_loses_its_environment_arguments_and_overrides(state):
    container = {"name": "a", "command": ["/usr/bin/tool"], "args": ["--pin=4711"], "env": [{"value": "hunter2"}]}
    pod = {
        "metadata": {"name": "a", "namespace": "yt"},
        "spec": {"containers": [container]},
        "status": {"containerStatuses": [{"name": "a", "state": state}]},
    }
    await add_last_words(None, [pod], ["{dsn=swordfish}"])  # it has a message, so no log is read
    assert pod_failure("ui", pod).message.endswith("/usr/bin/tool: cannot log in with <hidden>, <hidden> or <hidden>")


def crashed(message, spec):
    status = {"name": spec["containers"][0]["name"], "state": {"terminated": {"exitCode": 1, "message": message}}}
    return {"kind": "Pod", "metadata": {"name": "a", "namespace": "yt"}, "spec": spec} | {
        "status": {"containerStatuses": [status]}
    }


async def quoted(message, spec, *overrides):
    await add_last_words(None, [pod := crashed(message, spec)], overrides)
    return pod_failure("ms", pod).message.partition("ContainerFailed: ")[2]


@pytest.mark.parametrize(
    ("container", "override", "secret"),
    [
        ({"args": ["--password=hunter2"]}, "{}", "hunter2"),
        ({"args": ["--password=swordfish"]}, "{}", "swordfish"),
        ({"args": ["--password=p@s!x-1"]}, "{}", "p@s!x-1"),
        ({"args": ["--password=hunter2!!"]}, "{}", "hunter2!!"),
        ({"args": ["-phunter2"]}, "{}", "hunter2"),
        ({"env": [{"value": "pg://me:hunter2@db"}]}, "{}", "hunter2"),
        ({"env": [{"value": "pg://me:hunter%40two@db"}]}, "{}", "hunter@two"),
        ({"command": ["sh", "-c", "set -x; login --password hunter2"]}, "{}", "hunter2"),
        ({"command": ["sh", "-c", "login --password 'my old cat'"]}, "{}", "my old cat"),
        ({}, r'{key="first\nhunter2\nlast"}', "hunter2"),
        ({}, "{a=<p=hunter2>1}", "hunter2"),
        ({}, "<p=[<q=hunter2>#]>{}", "hunter2"),
    ],
)
async def test_a_part_of_a_free_text_is_hidden_too(container, override, secret):
    spec = {"containers": [{"name": "a"} | container]}
    told = await quoted(f'invalid value "{secret}" for password', spec, override)
    assert told == 'invalid value "<hidden>" for password'


async def test_a_servers_own_error_stays_readable():
    spec = rendering(specs.small()).revisions["ms"].workload["spec"]["template"]["spec"]
    message = "Error loading config file: cannot create directory /yt/data/snapshots on local host name"
    assert await quoted(message, spec, '{motd="An error in the file"}') == message


@pytest.mark.parametrize("is_lost", [False, True])
async def test_a_crash_is_scrubbed_against_the_overrides_that_the_pod_runs(is_lost):
    applied = rendering(specs.small(), {"ytserver-master.yson": "{password=hunter2}"}).revisions["ms"]
    resource = {"metadata": {"name": "rex", "namespace": "yt", "uid": f"scrubbed-{is_lost}"}, "spec": specs.small()}
    resource |= {"apiVersion": marks.API_VERSION, "kind": "Ytsaurus"}
    workload = applied.workload | {"spec": applied.workload["spec"] | {"replicas": 1}}
    pod = crashed("cannot parse hunter2", workload["spec"]["template"]["spec"])
    pod["metadata"] |= workload["spec"]["template"]["metadata"]
    kube = MemoryKube(*applied.objects, workload, pod)
    await Revisions(kube, resource).apply([applied])
    if is_lost:
        resource["metadata"]["uid"] += "-uncached"
        kube.unreadable = {applied.name, f"{applied.name}-copy"}
    [seen] = (await observe(kube, resource, [])).pods
    assert pod_failure("ms", seen).message.endswith("cannot parse <hidden>")


def test_a_refusal_loses_parts_unless_it_is_a_quotas_or_a_roles():
    body = {"args": ["--password=hunter2", "set memory limits quota resource 512Mi"]}
    assert refusal_for('a webhook denies "hunter2"', body) == 'a webhook denies "<hidden>"'
    for message in (
        'pods "a" is forbidden: exceeded quota: team, requested: limits.memory=512Mi, used: limits.memory=1Gi',
        'pods is forbidden: User "bob" cannot create resource "pods"',
    ):
        assert refusal_for(message, body) == message
