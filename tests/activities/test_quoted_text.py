"""What a container or the kubelet says about a pod loses the user's free text before a blocker quotes it."""

import pytest

from sauropod.activities.logs import add_last_words
from sauropod.model.blocker import pod_failure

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
