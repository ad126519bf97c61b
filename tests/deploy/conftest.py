import pytest

from tests.deploy.chart import new_release


@pytest.fixture
def release(sandbox, tools, namespace, tmp_path):
    """Not installed yet. It asks for `namespace` so as to be uninstalled before its Roles there are deleted."""
    with new_release(sandbox, tools, tmp_path) as release:
        yield release
