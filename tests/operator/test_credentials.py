"""A changed credential comes to work, and then the old one is revoked."""

import base64
import hashlib
import json

from tests.harness import specs

FIRST = {"login": "boss", "password": "first-password", "token": "first-token"}
UI = {"instanceCount": 1, "image": "ghcr.io/ytsaurus/ui:stable", "serviceType": "ClusterIP"}


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def works(cluster, token):
    url = f"{cluster.sandbox.url}/proxy/{cluster.namespace}/{cluster.name}/api/v4/exists?path=/"
    return cluster.sandbox.http.get(url, headers={"Authorization": f"OAuth {token}"}, timeout=60).ok


def token_in(cluster, name):
    secret = cluster.api.get("secrets", name)
    return secret and base64.b64decode(secret["data"]["YT_TOKEN"]).decode()


def test_edited_replaced_and_deleted_secrets_take_effect_and_restart_nothing(running, cluster, api):
    api.create("secrets", {"metadata": {"name": "admin"}, "stringData": FIRST})
    worker = running(specs.small(adminCredentials={"name": "admin"}, ui=UI))
    own = cluster.yt("issue_token", user="boss")

    api.patch("secrets", "admin", {"stringData": {"token": "second-token"}})
    cluster.wait_for(lambda: not works(cluster, "first-token"), "the first token to be revoked")
    assert works(cluster, "second-token")

    api.delete("secrets", "admin")
    cluster.wait_for(lambda: cluster.condition("CredentialsApplied", "False"))
    assert works(cluster, "second-token")
    api.create("secrets", {"metadata": {"name": "admin"}, "stringData": FIRST | {"token": "third-token\r\n"}})
    cluster.wait_for(lambda: not works(cluster, "second-token"), "the second token to be revoked")
    assert works(cluster, "third-token") and works(cluster, own)

    old = {name: token_in(cluster, name) for name in ("yt-client-secret", "yt-ui-secret")}
    for name in old:
        api.delete("secrets", name)
    cluster.wait_for(lambda: not works(cluster, old["yt-client-secret"]), "the operator's old token to be revoked")
    pending = cluster.wait_for(lambda: cluster.condition("CredentialsApplied", "False"))
    new = {name: token_in(cluster, name) for name in old}
    cluster.wait_for(lambda: all(works(cluster, token) for token in new.values()), "the new tokens to work")
    cluster.wait_for_condition("Ready")
    (pod,) = (each["metadata"]["name"] for each in cluster.pods("ui"))
    assert works(cluster, old["yt-ui-secret"]) and pod in pending["message"]
    assert pod in cluster.command("status").stdout
    assert cluster.restarted_since(cluster.first_pods) == set()

    api.delete("pods", pod)
    cluster.wait_for(lambda: not works(cluster, old["yt-ui-secret"]), "the UI's old token to be revoked")
    cluster.wait_for_condition("CredentialsApplied")

    kept = [cluster.history(), *map(api.list, ("configmaps", "controllerrevisions", "events", "jobs"))]
    public = json.dumps(kept) + worker.log
    secrets = ["first-password", "first-token", "second-token", "third-token", *old.values(), *new.values()]
    assert [each for each in secrets if each in public or sha256(each)[:16] in public] == []
