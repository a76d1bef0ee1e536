"""The planner's answers for the released sources, which plan/shortcut.py reads."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from vllm_ascend_patches.plan.catalog import Catalog, load_catalog
from vllm_ascend_patches.plan.diagnosis import State
from vllm_ascend_patches.plan.files import module_of
from vllm_ascend_patches.plan.installation import Installation
from vllm_ascend_patches.plan.planner import make_plan
from vllm_ascend_patches.plan.shortcut import catalog_digest
from vllm_ascend_patches.plan.sources import Sources, read_snapshots


def render(root: Path, installations: Iterable[Installation]) -> str:
    catalog = load_catalog(root)
    plans = [_plan(catalog, installation) for installation in installations]
    return json.dumps({"catalog": catalog_digest(str(root)), "plans": plans}, indent=1) + "\n"


def _plan(catalog: Catalog, installation: Installation) -> dict[str, object]:
    plan, sources = make_plan(catalog, installation, {}), Sources(installation.folders)
    if plan.release is None or plan.warnings or plan.errors:
        raise ValueError(f"{installation.versions} is no released source: {plan.warnings}")
    modules: set[str] = set()
    for patch in catalog.patches.values():
        modules.update(read_snapshots(patch)[plan.release.name].files)
        if patch.expires and patch.expires.symbol:
            modules.add(module_of(patch.expires.symbol))
    site = {name: folder.parent for name, folder in installation.folders.items()}
    return {
        "release": plan.release.name,
        "files": {
            str(sources.file(name).relative_to(site[name.split(".")[0]])): sources.file_digest(name)
            for name in sorted(modules)
        },
        "active": [[fix.patch, fix.module, fix.targets] for fix in plan.fixes()],
        "disabled": plan.ids(State.DISABLED),
    }
