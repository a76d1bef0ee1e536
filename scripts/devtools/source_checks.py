"""Holds new fingerprints against the published sources. Both arguments are by release."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.sources import Snapshot, Sources

Made = Mapping[str, Mapping[str, Any]]
Published = Mapping[str, Sequence[Sources]]


def check_symbols(made: Made, published: Published) -> None:
    problems: dict[str, None] = {}  # in order, and once for all of a release's pairs
    for release, versions in published.items():
        for sources in versions:
            for symbol in made[release]["guards"].values():
                if not sources.fingerprint(symbol):
                    raise InputError(f"{release} has no {symbol}, which a guard needs.")
            for patch, entry in made[release]["patches"].items():
                if problem := _problem(entry, sources):
                    problems[f"{patch} on {release}: {problem}."] = None
    if problems:
        raise InputError("\n".join(problems))


def _problem(entry: Mapping[str, Any], sources: Sources) -> str | None:
    lacking = entry["evidence"].get("lacks")
    if lacking and sources.fingerprint(lacking):
        return f"its verdict says that there is no {lacking}, but there is"
    for symbol in entry["symbols"] if entry["verdict"] == "faulty" else ():
        # A method may be inherited. The lifecycle tests find a misspelt one.
        module, _, path = symbol.partition(":")
        if not sources.fingerprint(f"{module}:{path.partition('.')[0]}"):
            return f"there is no {symbol}. It is misspelt, or has moved"
        if sources.fingerprint(symbol) != entry["symbols"][symbol]:
            return f"its pairs differ in {symbol}, so they cannot share an entry"
    return None


def check_told_apart(made: Made, published: Published) -> None:
    """Source decides, so a faulty release must not look like a sound one."""
    for release, data in made.items():
        for patch, entry in data["patches"].items():
            for other, versions in published.items():
                theirs = made[other]["patches"].get(patch)
                if not theirs or (theirs["verdict"] == "faulty") == (entry["verdict"] == "faulty"):
                    continue
                if versions[-1].matches(Snapshot(entry["symbols"], data["files"])):
                    raise InputError(
                        f"{patch} is {entry['verdict']} on {release} and {theirs['verdict']} on "
                        f"{other}, but its symbols are the same. Correct a verdict, or add a "
                        "witness that tells them apart."
                    )
