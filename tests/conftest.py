import os
from importlib import metadata

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(config, items):
    """A test marked with stacks belongs to their runs, so the others neither run nor skip it."""

    def belongs(item):
        return all(metadata.version("vllm") in mark.args for mark in item.iter_markers("stacks"))

    config.hook.pytest_deselected(items=[item for item in items if not belongs(item)])
    items[:] = filter(belongs, items)


@pytest.fixture(autouse=True)
def _no_selection_from_the_shell(monkeypatch):
    for name in {"VLLM_ASCEND_PATCHES", "VLLM_ASCEND_PATCHES_STRICT", "VLLM_PLUGINS"} & {
        *os.environ
    }:
        monkeypatch.delenv(name)
