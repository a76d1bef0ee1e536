"""Start a release's entry in the matrix, and its verdicts where it shares another's source."""

from __future__ import annotations

import argparse
import datetime
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from packaging.version import Version

from devtools import wheels
from devtools.verdicts import verdicts_file
from devtools.workspace import REPO, say
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.findings import Finding
from vllm_ascend_patches.plan.installation import find_in
from vllm_ascend_patches.plan.matrix import PINNED, Release
from vllm_ascend_patches.plan.sources import Sources


def _neighbours(release: str, catalog: Catalog) -> tuple[list[Release], list[Release]]:
    """The earlier releases and the later ones, each with the nearest first."""
    earlier = [each for each in catalog.releases.values() if Version(each.name) < Version(release)]
    return earlier[::-1], list(catalog.releases.values())[len(earlier) :]


def _day_after_the_build(release: str) -> str:
    with zipfile.ZipFile(wheels.pure_wheel("vllm-ascend", release)) as wheel:
        built = max(entry.date_time for entry in wheel.infolist())
    return str(datetime.date(*built[:3]) + datetime.timedelta(days=1))


def _exists(place: str, sources: Sources) -> bool:
    return bool(sources.fingerprint(place) if ":" in place else sources.file_digest(place))


def _moved(place: str, sources: Sources) -> Iterator[str]:
    """A class of the same name, or a module of the same name, elsewhere in its package."""
    module, colon, name = place.partition(":")
    root = sources.file(module.partition(".")[0]).parent
    for file in sorted(root.rglob("*.py")):
        defines = f"\nclass {name}(".encode() in file.read_bytes().replace(b":\n", b"(")
        if defines if name else file.stem == module.rpartition(".")[2]:
            yield ".".join(file.relative_to(root.parent).with_suffix("").parts) + colon + name


def _roles(neighbours: Sequence[Release], sources: Sources) -> dict[str, str]:
    roles = {}
    for role in dict.fromkeys(role for each in neighbours for role in each.roles):
        places = [each.roles[role] for each in neighbours if role in each.roles]
        if found := [place for place in places if _exists(place, sources)]:
            roles[role] = found[0]
        elif len(found := list(_moved(places[0], sources))) == 1 and found[0] not in roles.values():
            roles[role] = found[0]
            say(f"The role {role} has moved from {places[0]} to {found[0]}.")
        else:
            say(f"The role {role} is left out, as there is no {places[0]}.")
    return roles


def _in_one_line(fields: Mapping[str, Any], plain: Sequence[str] = ()) -> str:
    pairs = [f"{key}: {each if key in plain else json.dumps(each)}" for key, each in fields.items()]
    return "{" + ", ".join(pairs) + "}"


def _add_entry(entry: Sequence[str], before: Release | None) -> None:
    file = REPO / "compat_matrix.yaml"
    text = file.read_text()
    line = before and re.search(rf'(?m)^.*vllm-ascend: "{re.escape(before.name)}"', text)
    new = "  - " + "\n    ".join(entry) + "\n"
    file.write_text(
        f"{text[: line.start()]}{new}\n{text[line.start() :]}" if line else f"{text}\n{new}"
    )


def _verdict_line(patch: str, same: Finding | None) -> str:
    if same is None:
        return f"# {patch}:"
    fields = {"verdict": same.verdict, **same.evidence}
    return f"{patch}: {_in_one_line(fields, ['verdict']) if same.evidence else same.verdict}"


def _write_verdicts(
    release: str, catalog: Catalog, others: Sequence[Release], sources: Sources
) -> None:
    title = f"What was found for each patch on vllm-ascend {release}"
    lines = [f"# {title}. docs/matrix.md explains the fields."]
    for patch in sorted(catalog.patches):
        found = (catalog.findings(each.name).patches.get(patch) for each in others)
        same = next((each for each in found if each and sources.matches(each.snapshot)), None)
        lines.append(_verdict_line(patch, same))
    verdicts_file(release).write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/add-release", description=__doc__)
    for name in (*PINNED, "torchvision", "transformers", "cann"):
        parser.add_argument(f"--{name}", dest=name, required=True, metavar="VERSION")
    given = vars(parser.parse_args())
    pins, catalog = {name: str(Version(given[name])) for name in PINNED}, Catalog()
    release = pins["vllm-ascend"]
    if release in catalog.releases:
        parser.error(f"the matrix has vllm-ascend {release}. To add a vLLM, list it in its pins")
    sources = Sources(find_in(wheels.pair_sources(pins)).folders)
    earlier, later = _neighbours(release, catalog)
    lock = {name: given[name] for name in ("torchvision", "transformers")}
    roles = _roles([*later[:1], *earlier[:1]], sources)
    entry = [
        f"pins: {_in_one_line(pins)}",
        f"cann: {json.dumps(given['cann'])}",
        f"lock: {_in_one_line({**lock, 'as_of': _day_after_the_build(release)})}",
        "roles:",
        *(f"  {role}: {place}" for role, place in roles.items()),
    ]
    _add_entry(entry, before=later[0] if later else None)
    _write_verdicts(release, catalog, [*later[:1], *earlier, *later[1:]], sources)
    say(f"Added {release}. docs/matrix.md has the remaining steps.")
    sys.exit(subprocess.call([sys.executable, "-P", "-m", "devtools", "fingerprint"]))


if __name__ == "__main__":
    main()
