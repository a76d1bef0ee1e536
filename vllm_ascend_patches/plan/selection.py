"""The grammar of VLLM_ASCEND_PATCHES."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.variables import VARIABLE, words

MOST_CHARACTERS = 16384


class Selection(NamedTuple):
    chosen: frozenset[str]
    named: frozenset[str]  # chosen by their own id
    dropped: Mapping[str, str]  # left out, because this patch that they need was removed


def find_id(typed: str, ids: Collection[str]) -> str:
    """The id that was meant, in whatever case and with whatever quotes it was typed."""
    name = " ".join(words(typed))
    if name not in ids:
        raise InputError(f"No patch is named {typed!r}. {_suggestion(name, ids)}")
    return name


def select(text: str, needs: Mapping[str, Collection[str]], default: Collection[str]) -> Selection:
    """`needs` has every id as a key, with all that it requires, directly or not."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"{VARIABLE} has {len(text)} characters, over the limit of {MOST_CHARACTERS}. "
            "A glob such as 'eplb-*' stands for many ids."
        )
    steps = words(text)
    if not steps or steps[0].startswith("-"):
        steps.insert(0, "default")
    groups = {"default": default, "all": needs, "none": ()}
    chosen: set[str] = set()
    named: set[str] = set()
    dropped: dict[str, str] = {}
    for step in steps:
        name = step.removeprefix("-")
        matched = set(groups[name] if name in groups else _matching(name, needs))
        if not matched and name not in groups:
            hint = _suggestion(name, [*needs, *groups])
            raise InputError(f"{VARIABLE} has {step[:80]!r}, which matches no patch. {hint}")
        if step == "none":
            chosen, dropped = set(), {}
        elif step.startswith("-"):
            chosen -= matched
            for dependent in sorted(chosen):
                if lost := matched.intersection(needs[dependent]):
                    if dependent in named:
                        raise InputError(
                            f"{VARIABLE} names {dependent} and then removes {min(lost)}, which it "
                            "requires. Keep both or remove both."
                        )
                    chosen.remove(dependent)
                    dropped[dependent] = min(lost)
        else:
            chosen |= matched.union(*(needs[each] for each in matched))
            named |= matched & {name}
        named &= chosen
    still_dropped = {name: lost for name, lost in dropped.items() if name not in chosen}
    return Selection(frozenset(chosen), frozenset(named), still_dropped)


def _matching(glob: str, ids: Collection[str]) -> list[str]:
    try:
        return fnmatch.filter(ids, glob)
    except re.error:  # a range such as [z-a], on Python 3.9
        return []


def _suggestion(name: str, choices: Collection[str]) -> str:
    import difflib

    begun = [choice for choice in choices if choice.startswith(name)]
    nearest = difflib.get_close_matches(name, begun or choices, n=1, cutoff=0)
    guess = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return f"{guess}`vllm-ascend-patches list --all` shows every id."
