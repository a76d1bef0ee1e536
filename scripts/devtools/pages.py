"""Write the pages, and the data for `audit` and `show`, from the manifests and the records."""

from __future__ import annotations

import argparse

from devtools import checked, patches_page, sweep_page, sweep_picture, upstream_reports
from devtools.recorded import Recorded
from devtools.workspace import REPO, update
from vllm_ascend_patches.audit import coverage, upstream
from vllm_ascend_patches.plan.catalog import Catalog


def write_all(*, check: bool) -> None:
    sweeps = sweep_page.load_sweeps()
    update(REPO / "docs/patches.md", patches_page.render(), check=check)
    update(REPO / "docs/sweep.md", sweep_page.render(sweeps), check=check)
    update(REPO / "docs/sweep.svg", sweep_picture.render(sweeps), check=check)
    catalog = Catalog()
    update(REPO / "docs/upstream.md", upstream_reports.render_page(catalog), check=check)
    update(catalog.root / upstream.FILE, upstream_reports.render_data(catalog), check=check)
    for name, release in catalog.releases.items():
        update(release.folder / coverage.FILE, checked.render(Recorded(catalog, name)), check=check)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/pages", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if any is stale")
    write_all(check=parser.parse_args().check)


if __name__ == "__main__":
    main()
