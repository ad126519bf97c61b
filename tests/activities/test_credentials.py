"""The record of credentials, against the simulator."""

import pytest

from sauropod.clients.yt import YtFailure
from sauropod.cluster.cypress.access import TOKENS, create_user, sha256
from sauropod.cluster.cypress.credentials import ADMINISTRATOR, Administrator, Credentials
from tests.activities.simulated import serving
from tests.render.job_specs import AWKWARD, inputs

FIRST = Administrator("boss", "first-password", "first-token")


class AssessedCluster:
    def __init__(self, cluster):
        self.cluster, self.root = cluster, cluster.root

    async def apply(self, administrator=None, *, new=False, connect=None, **robots):
        async def through_proxy(token):
            return self.cluster.client(token)

        record = Credentials(self.cluster.client(), connect or through_proxy)
        await record.load()
        for secret, token in robots.items():
            await record.apply_robot(secret, token)
        await record.apply_administrator(administrator, cluster_is_new=new)
        await record.save()
        for key, token in (robots | ({ADMINISTRATOR: administrator.token} if administrator else {})).items():
            await record.revoke_old_tokens(key, token)
        await record.save()

    async def owners(self, *tokens):
        return [await self.root.get(f"{TOKENS}/{sha256(token)}/@user", default=None) for token in tokens]

    async def has_password(self, login, password):
        user = (await self.root.list_with("//sys/users", ["password_salt", "hashed_password"]))[login]
        return user["hashed_password"] == sha256(user["password_salt"] + sha256(password))


@pytest.fixture
async def site():
    async with serving(inputs()) as cluster:
        yield AssessedCluster(cluster)


async def test_a_new_login_takes_over_and_the_old_password_and_token_stop_working(site):
    await site.apply(FIRST, new=True)
    await site.apply(Administrator(AWKWARD, "second-password", "second-token"))
    assert await site.owners("first-token", "second-token") == [None, AWKWARD]
    assert AWKWARD in await site.root.get("//sys/groups/superusers/@members")
    assert await site.has_password(AWKWARD, "second-password")
    assert not await site.has_password("boss", "first-password")

    await site.apply(Administrator("boss", "first-password", "second-token"))
    assert await site.owners("second-token") == ["boss"]


async def test_what_the_secret_did_not_change_stays_as_the_administrator_left_it(site):
    await site.apply(FIRST, new=True)
    await site.root.call("set_user_password", user="boss", new_password_sha256=sha256("by hand"))
    await site.root.remove(f"{TOKENS}/{sha256('first-token')}")
    writes = site.cluster.report()["writes"]
    await site.apply(FIRST)
    assert site.cluster.report()["writes"] == writes

    await site.apply(Administrator("boss", "first-password", "second-token"))
    assert await site.has_password("boss", "by hand")
    await site.root.remove(f"{TOKENS}/{sha256('second-token')}")
    await site.apply(Administrator("boss", "second-password", "second-token"))
    assert await site.has_password("boss", "second-password") and await site.owners("second-token") == [None]


@pytest.mark.parametrize("revoked", [False, True])
async def test_on_a_running_cluster_the_secret_first_seen_changes_nothing(site, revoked):
    await create_user(site.root, "boss", "other" if revoked else "first-token", superuser=True)
    await site.root.call("set_user_password", user="boss", new_password_sha256=sha256("by hand"))
    await site.apply(FIRST)
    assert await site.owners("first-token") == [None if revoked else "boss"]

    await site.apply(Administrator("boss", "first-password", "second-token"))
    assert await site.owners("first-token", "second-token") == [None, "boss"]
    assert await site.has_password("boss", "by hand")


async def test_a_token_that_someone_else_registered_is_never_revoked_or_taken(site):
    await site.apply(FIRST, new=True)
    issued = await site.root.call("issue_token", user="boss")
    for token in (issued, "third-token"):
        await site.apply(Administrator("boss", "first-password", token))
    await create_user(site.root, "ann", "anns-token", superuser=False)
    with pytest.raises(YtFailure, match="belongs to another user"):
        await site.apply(Administrator("boss", "first-password", "anns-token"))
    assert await site.owners("first-token", issued, "third-token", "anns-token") == [None, "boss", "boss", "ann"]


async def test_the_old_token_stays_while_the_proxy_refuses_the_new_one(site):
    async def refused(token):
        return site.cluster.client("unknown")

    await create_user(site.root, "robot", "old", superuser=False)
    await site.apply(secret="old")
    with pytest.raises(YtFailure):
        await site.apply(secret="new", connect=refused)
    assert await site.owners("old", "new") == ["robot", "robot"]
    await site.apply(secret="newest")
    assert await site.owners("old", "new", "newest") == [None, None, "robot"]


@pytest.mark.parametrize("earlier", [["old"], ["older", "old"]])
async def test_a_robot_whose_token_was_revoked_first_gets_its_new_one(site, earlier):
    await create_user(site.root, "robot", earlier[0], superuser=False)
    for token in earlier:
        await site.apply(secret=token)
    await site.root.remove(f"{TOKENS}/{sha256('old')}")
    await site.apply(secret="old")
    await site.apply(secret="new")
    assert await site.owners("old", "new") == [None, "robot"]


async def test_a_robot_that_was_set_up_late_is_remembered_too(site):
    await site.apply(secret="old")
    await create_user(site.root, "robot", "old", superuser=False)
    await site.apply(secret="old")
    await site.root.remove(f"{TOKENS}/{sha256('old')}")
    await site.apply(secret="new")
    assert await site.owners("new") == ["robot"]


@pytest.mark.parametrize("user", ["never seen", "removed"])
async def test_a_changed_token_with_no_user_fails_until_it_is_registered(site, user):
    if user == "removed":
        await create_user(site.root, "robot", "old", superuser=False)
    await site.apply(secret="old")
    await site.root.remove(f"{TOKENS}/{sha256('old')}")
    await site.root.remove("//sys/users/robot")
    for _ in range(2):
        with pytest.raises(YtFailure, match="the token in secret is not registered"):
            await site.apply(secret="new")

    await create_user(site.root, "successor", "new", superuser=False)
    await site.apply(secret="new")
    await site.apply(secret="newest")
    assert await site.owners("new", "newest") == [None, "successor"]


@pytest.mark.parametrize("effect", ["fail", "lose_reply"])
async def test_a_failure_at_any_write_leaves_no_token_behind(site, effect):
    await site.apply(FIRST, new=True)
    tokens, before = ["first-token"], FIRST
    for nth in range(1, 20):
        wanted = Administrator(f"boss-{nth}", f"password-{nth}", f"token-{nth}")
        site.cluster.configure(faults=[{"effect": effect, "nth": nth}])
        try:
            await site.apply(wanted)
        except YtFailure:
            await site.apply(wanted)
        assert await site.owners(*tokens, wanted.token) == [None] * len(tokens) + [wanted.login]
        assert await site.has_password(wanted.login, wanted.password)
        assert not await site.has_password(before.login, before.password)
        tokens, before = [*tokens, wanted.token], wanted
        if site.cluster.report()["pending_faults"]:
            break
    assert 5 < nth < 19
