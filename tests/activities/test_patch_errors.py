"""A master's refusal of a user's Cypress patch names the place, and not the user's text."""

import pytest

from sauropod.clients.yt import YtFailure
from sauropod.cluster.cypress.patches import apply_patches
from sauropod.render.patches import PATCH_FILE, patch_config_map
from tests.activities.simulated import serving
from tests.render.job_specs import inputs


async def test_a_refused_value_is_hidden():
    # The simulator's errors quote paths and no values, so the value recurs in a path here.
    patch = '{"//tmp"=[{op=add;path="/@a";value=hunter2};{op=copy;path="/@b";from="/@hunter2"}]}'
    async with serving(inputs()) as cluster:
        with pytest.raises(YtFailure, match="//tmp/@<hidden>") as refusal:
            await apply_patches(cluster.client(), patch_config_map(inputs({PATCH_FILE: patch})))
    assert "hunter2" not in str(refusal.value)
