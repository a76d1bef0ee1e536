import pytest
from hypothesis import settings

from devtools.stack import ALL_TESTS
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.installation import nearest_release
from vllm_ascend_patches.plan.matrix import in_range

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
CATALOG = Catalog()
WITH_ALL_TESTS = [name for name in CATALOG.releases if in_range(name, ALL_TESTS)]


def releases_of(item):
    needs_all = item.path.parent.name == "engine" and not item.get_closest_marker("any_release")
    releases = set(WITH_ALL_TESTS if needs_all else CATALOG.releases)
    for mark in item.iter_markers("releases"):
        releases = {each for each in releases if in_range(each, *mark.args)}
    for mark in item.iter_markers("needs"):
        releases = {each for each in releases if set(mark.args) & set(CATALOG.needed_on(each))}
    if item.get_closest_marker("once"):
        releases &= {WITH_ALL_TESTS[-1]}
    if not releases:
        raise pytest.UsageError(f"The marks of {item.nodeid} leave no release to run it on")
    return releases


def pytest_collection_modifyitems(config, items):
    """A marked test belongs to the runs of its stacks, so the others neither run nor skip it."""
    elsewhere = {item for item in items if nearest_release().name not in releases_of(item)}
    config.hook.pytest_deselected(items=list(elsewhere))
    items[:] = [item for item in items if item not in elsewhere]


@pytest.fixture(autouse=True)
def _no_selection_from_the_shell(monkeypatch):
    for name in ("VLLM_ASCEND_PATCHES", "VLLM_ASCEND_PATCHES_STRICT", "VLLM_PLUGINS"):
        monkeypatch.delenv(name, raising=False)
