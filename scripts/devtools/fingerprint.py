"""Write each release's fingerprints and default plan, from the fixes, verdicts and wheels."""

from __future__ import annotations

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from devtools import stack, wheels
from devtools.source_checks import check_symbols, check_told_apart
from devtools.targets import Targets, check_shared_targets, read_order, resolve
from devtools.verdicts import read_verdicts, verdicts_file
from devtools.workspace import say, update
from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.lab.stamps import Stamps
from vllm_ascend_patches.plan import findings, shortcut
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.files import module_of
from vllm_ascend_patches.plan.fixes import FIXES
from vllm_ascend_patches.plan.installation import find_in
from vllm_ascend_patches.plan.matrix import Release
from vllm_ascend_patches.plan.sources import Sources
from vllm_ascend_patches.runtime import guards

# Differs in every release. It identifies one that has none of a patch's own symbols.
_LANDMARK = "runner"


class _Remembered(Sources):
    """Answers from the last fingerprints, so that a check need not download every release."""

    def __init__(self, release: Release) -> None:
        self._files: dict[str, str | None] = {}
        self._symbols: dict[str, str | None] = {}
        for finding in findings.read_findings(release).patches.values():
            self._files.update(finding.snapshot.files)
            self._symbols.update(finding.snapshot.symbols)

    def file_digest(self, module: str) -> str | None:
        return self._files.get(module, "not taken yet")

    def fingerprint(self, symbol: str) -> str | None:
        return self._symbols.get(symbol, "not taken yet")


def published(release: Release) -> list[Sources]:
    """Of each of its pairs, the newest last."""
    return [Sources(find_in(wheels.pair_sources(pins)).folders) for pins in release.pairs]


def _fingerprints(
    catalog: Catalog, release: Release, targets: Mapping[str, Targets], sources: Sources
) -> dict[str, Any]:
    patches, hooks = {}, {}
    for name, (verdict, evidence) in read_verdicts(catalog, release.name).items():
        entry: dict[str, Any] = {"verdict": verdict, "evidence": evidence}
        if verdict == "faulty":
            hooks[name], symbols = targets[name].hooks(release), targets[name].symbols(release)
            if not hooks[name]:
                raise InputError(f"{name} is faulty on {release.name}, but has no hook for it.")
            entry["fix"] = {"hooks": list(map(vars, hooks[name])), "code": targets[name].code}
        else:
            symbols = targets[name].symbols_of_any_form(release)
            if not any(sources.fingerprint(s) for s in symbols if s.startswith("vllm_ascend.")):
                symbols.append(resolve(_LANDMARK, release))
        patches[name] = {**entry, "symbols": {s: sources.fingerprint(s) for s in symbols}}
    check_shared_targets(hooks, read_order(catalog))
    guarded = {name: resolve(target, release) for name, target in guards.TARGETS.items()}
    every = [
        *guarded.values(),
        *(symbol for each in patches.values() for symbol in each["symbols"]),
    ]
    every += [p.expires.symbol for p in catalog.patches.values() if p.expires and p.expires.symbol]
    files = {module: sources.file_digest(module) for module in sorted(set(map(module_of, every)))}
    return {"guards": guarded, "files": files, "patches": patches}


def _sources(release: Release, made: Mapping[str, Any], versions: list[Sources]) -> list[Any]:
    """Each version's file digests. Without `versions`, the last ones stay if they are all there."""
    modules = [*made["files"], shortcut.INDEXED_BY.removesuffix(".py").replace("/", ".")]
    sources = [{each.path(m): each.file_digest(m) for m in modules} for each in versions]
    if not versions:
        sources = json.loads((release.folder / shortcut.SOURCES).read_bytes())["sources"]
        for module in sorted(set(modules) ^ set(findings.by_module(sources[-1]))):
            sources[-1][module] = "not taken yet"
    return sources


def _fixes(made: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """By patch. Each hook stands once, and each release has the numbers of its own."""
    fixes: dict[str, Any] = {}
    for release, found in made.items():
        for name, each in found["patches"].items():
            if own := each.get("fix"):
                fix = fixes.setdefault(name, {"code": own["code"], "hooks": [], "releases": {}})
                fix["hooks"] += [hook for hook in own["hooks"] if hook not in fix["hooks"]]
                fix["releases"][release] = [fix["hooks"].index(hook) for hook in own["hooks"]]
    return dict(sorted(fixes.items()))


def _findings(made: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Fingerprints are by symbol, so that those which patches share lie together and pack well."""
    by_patch: dict[str, dict[str, Any]] = defaultdict(dict)
    for release, found in made.items():
        for name, each in found["patches"].items():
            by_patch[name][release] = each
    verdicts: dict[str, Any] = {}
    symbols: dict[str, Any] = defaultdict(dict)
    for name, by_release in sorted(by_patch.items()):
        verdicts[name] = {key: [x["verdict"], x["evidence"]] for key, x in by_release.items()}
        columns = [each["symbols"] for each in by_release.values()]
        for symbol in set().union(*columns):
            symbols[symbol][name] = [each.get(symbol, findings.NOT_USED) for each in columns]
    guards = {release: found["guards"] for release, found in made.items()}
    return {"guards": guards, "verdicts": verdicts, "symbols": dict(sorted(symbols.items()))}


def _default_plan(catalog: Catalog, release: str) -> dict[str, Any]:
    stamps = Stamps(catalog, release)
    return {
        "manifests": shortcut.manifests_digest(str(catalog.root), stamps.needed),
        "guards": dict(catalog.findings(release).guards),
        "active": sorted(stamps.active("default")),
        "disabled": sorted(set(stamps.needed) - stamps.active("default")),
    }


def _as_text(data: Mapping[str, Any]) -> str:
    """One line for each entry of each part, so that a diff shows what changed."""

    def part(value: Any) -> str:
        if isinstance(value, dict):
            lines = [f"{json.dumps(key)}: {json.dumps(each)}" for key, each in value.items()]
            return "{\n" + ",\n".join(lines) + "\n}"
        if isinstance(value, list):
            return "[\n" + ",\n".join(map(json.dumps, value)) + "\n]"
        return json.dumps(value)

    return "{" + ",\n".join(f'"{key}": {part(value)}' for key, value in data.items()) + "}\n"


def _write_all(downloaded: list[str], check: bool) -> None:
    catalog = Catalog()
    targets = {name: Targets(catalog, patch) for name, patch in catalog.patches.items()}
    versions = {name: published(catalog.releases[name]) for name in downloaded}
    made = {}
    for name, release in catalog.releases.items():
        sources = versions[name][-1] if name in versions else _Remembered(release)
        made[name] = _fingerprints(catalog, release, targets, sources)
    check_symbols(made, versions)
    check_told_apart(made, versions)
    for file, data in {findings.FILE: _findings(made), FIXES: _fixes(made)}.items():
        update((catalog.root / shortcut.INDEX).with_name(file), _as_text(data), check=check)
    index: dict[str, list[str]] = {}
    for name, release in catalog.releases.items():
        digests = _sources(release, made[name], versions.get(name, []))
        update(release.folder / shortcut.SOURCES, _as_text({"sources": digests}), check=check)
        update(release.folder / shortcut.PLAN, _as_text(_default_plan(catalog, name)), check=check)
        if set(made[name]["patches"]) == set(catalog.patches):  # else the planner must warn
            index.setdefault(digests[-1][shortcut.INDEXED_BY], []).append(name)
    update(catalog.root / shortcut.INDEX, json.dumps(index) + "\n", check=check)


def _unexamined(catalog: Catalog) -> list[str]:
    return [
        f"{verdicts_file(release)} has no verdict for {', '.join(sorted(missing))}."
        for release in catalog.releases
        if (missing := set(catalog.patches) - set(read_verdicts(catalog, release)))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/fingerprint", description=__doc__)
    parser.add_argument(
        "--check",
        nargs="*",
        metavar="RELEASE",
        help="write nothing; fail if any file is stale. Read only these releases' wheels",
    )
    args = parser.parse_args()
    if unexamined := "\n".join(_unexamined(Catalog())):
        say(f"{unexamined}\nThose show as unsupported. docs/matrix.md says how to examine them.")
        if args.check is not None:
            sys.exit(1)
    chosen = [each.release for each in stack.chosen(parser, args.check or ())]
    _write_all(chosen, check=args.check is not None)


if __name__ == "__main__":
    main()
