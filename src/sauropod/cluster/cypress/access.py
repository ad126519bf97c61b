"""Users, their tokens, and entries of access control lists."""

import hashlib
from typing import Any

from sauropod.clients.yt import ALREADY_A_MEMBER, Yt, YtFailure
from sauropod.cluster.cypress.patches import apply_patch_set

TOKENS = "//sys/cypress_tokens"


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def allow(subject: str, *permissions: str, inheritance_mode: str = "object_and_descendants") -> dict[str, Any]:
    """An entry of an access control list."""
    return {
        "action": "allow",
        "subjects": [subject],
        "permissions": list(permissions),
        "inheritance_mode": inheritance_mode,
    }


async def grant(yt: Yt, path: str, entry: dict[str, Any]) -> None:
    """Adds the entry unless it is there, and keeps those of others."""
    await apply_patch_set(yt, {path: [{"op": "add", "path": "/@acl/end", "value": entry}]})


async def create_user(yt: Yt, name: str, token: str | None, *, superuser: bool) -> None:
    if not token:
        raise YtFailure(f"the Secret of the user {name} holds no token")
    await add_user(yt, name, superuser=superuser)
    await register_token(yt, name, token)


async def register_token(yt: Yt, user: str, token: str) -> None:
    await yt.create("map_node", f"{TOKENS}/{sha256(token)}", {"user": user}, ignore_existing=True)


async def add_user(yt: Yt, name: str, *, superuser: bool) -> None:
    await yt.create("user", attributes={"name": name}, ignore_existing=True)
    if superuser:
        try:
            await yt.call("add_member", group="superusers", member=name)
        except YtFailure as failure:
            if ALREADY_A_MEMBER not in failure.codes:
                raise
