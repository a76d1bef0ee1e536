"""Write the fingerprints, the matrix's lists of patches and the default plans, from the wheels."""

from __future__ import annotations

import argparse
import json
import re
import sys
import textwrap

from devtools import default_plans, wheels
from devtools.workspace import REPO, update
from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.catalog import Catalog, load_catalog
from vllm_ascend_patches.plan.files import module_of
from vllm_ascend_patches.plan.installation import find_in
from vllm_ascend_patches.plan.manifest import Manifest
from vllm_ascend_patches.plan.shortcut import PLANS
from vllm_ascend_patches.plan.sources import Snapshot, Sources

# Differs in every release. It identifies one that has none of a patch's own symbols.
_LANDMARK = "vllm_ascend.worker.model_runner_v1:NPUModelRunner"
_MATRIX = REPO / "compat_matrix.yaml"
_PATCH_LIST = re.compile(r"    patches: \[([^]]*)\]")


def _snapshot(patch: Manifest, release: str, sources: Sources) -> Snapshot:
    variants = [variant for variant in patch.variants if release in variant.releases]
    symbols = {
        symbol: sources.fingerprint(symbol)
        for variant in variants or patch.variants
        for symbol in variant.symbols
    }
    if not variants and not any(symbols[s] for s in symbols if s.startswith("vllm_ascend.")):
        symbols[_LANDMARK] = sources.fingerprint(_LANDMARK)
    return Snapshot(symbols, {m: sources.file_digest(m) for m in map(module_of, symbols)})


def render(patch: Manifest, stacks: dict[str, Sources]) -> str:
    snapshots = {release: _snapshot(patch, release, stacks[release]) for release in stacks}
    for variant in patch.variants:
        for symbol in variant.symbols:
            if not any(sources.fingerprint(symbol) for sources in stacks.values()):
                sys.exit(f"{patch.id}: no release of the matrix has {symbol}. Is it misspelt?")
        for faulty in variant.releases:
            for other, sources in stacks.items():
                if other not in variant.releases and sources.matches(snapshots[faulty]):
                    sys.exit(
                        f"{patch.id}: its symbols are the same on {faulty} and {other}. "
                        f"List {other} in that variant, or add a witness that tells them apart."
                    )
    return json.dumps({name: each._asdict() for name, each in snapshots.items()}, indent=1) + "\n"


def _with_patch_lists(matrix: str, catalog: Catalog) -> str:
    releases = iter(catalog.releases)

    def listed(_: object) -> str:
        release = next(releases)
        ids = sorted(
            patch.id
            for patch in catalog.patches.values()
            if any(release in variant.releases for variant in patch.variants)
        )
        return _patch_list(ids)

    return _PATCH_LIST.sub(listed, matrix)


def _without_deleted_patches(matrix: str) -> str:
    """The catalog does not load while a list names a patch that has no folder."""

    def kept(listed: re.Match[str]) -> str:
        ids = listed[1].replace(",", " ").split()
        return _patch_list([n for n in ids if (REPO / "patches" / n.replace("-", "_")).is_dir()])

    return _PATCH_LIST.sub(kept, matrix)


def _patch_list(ids: list[str]) -> str:
    line = f"    patches: [{', '.join(ids)}]"
    return textwrap.fill(line, 100, subsequent_indent=" " * 14, break_on_hyphens=False)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/fingerprint", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if any is stale")
    args = parser.parse_args()
    update(_MATRIX, _without_deleted_patches(_MATRIX.read_text()), check=args.check)
    try:
        catalog = load_catalog(REPO)
    except InputError as error:
        sys.exit(str(error))
    installations = {
        name: find_in(wheels.pair_sources(release.pins))
        for name, release in catalog.releases.items()
    }
    stacks = {name: Sources(each.folders) for name, each in installations.items()}
    for patch in catalog.patches.values():
        update(patch.folder / "fingerprints.json", render(patch, stacks), check=args.check)
    update(_MATRIX, _with_patch_lists(_MATRIX.read_text(), catalog), check=args.check)
    update(REPO / PLANS, default_plans.render(REPO, installations.values()), check=args.check)


if __name__ == "__main__":
    main()
