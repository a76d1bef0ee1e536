"""Triggers: the words in which a manifest says which launches have its fault."""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Callable, NamedTuple

from vllm_ascend_patches.launch.checkpoint import Unknown
from vllm_ascend_patches.launch.features import FEATURES
from vllm_ascend_patches.launch.model import SOCS, Launch
from vllm_ascend_patches.launch.requests import KINDS
from vllm_ascend_patches.launch.requests import in_words as requests_in_words
from vllm_ascend_patches.plan.document import Field
from vllm_ascend_patches.plan.matrix import in_range

Conditions = Mapping[str, Any]  # all must hold
Trigger = Sequence[Conditions]  # one must hold
Test = Callable[[Launch, Any], object]


class Match(NamedTuple):
    conditions: Conditions
    needs: list[str]  # what would settle it, where the launch leaves that open


class _Word(NamedTuple):
    read: Callable[[Field], Any]
    phrase: Callable[[Any], str]
    holds: Test


def _number(phrase: str, holds: Test) -> _Word:
    return _Word(Field.number, phrase.format, holds)


def _flag(if_true: str, if_false: str, holds: Test) -> _Word:
    return _Word(Field.flag, lambda value: if_true if value else if_false, holds)


def _list(phrase: str, holds: Test, choices: Sequence[str] = ()) -> _Word:
    def read(field: Field) -> list[str]:
        return [each.one_of(choices) if choices else each.text() for each in field.each(at_least=1)]

    return _Word(read, lambda values: phrase.format(" | ".join(values)), holds)


def _features(prefix: str, wanted: bool) -> _Word:
    return _Word(
        lambda field: [each.one_of(FEATURES) for each in field.each(at_least=1)],
        lambda names: ", ".join(prefix + FEATURES[name].words for name in names),
        lambda launch, name: bool(FEATURES[name].is_in(launch)) is wanted,
    )


_WORDS = {
    "soc": _Word(
        lambda field: field.one_of(SOCS), "SoC {}".format, lambda launch, soc: launch.soc == soc
    ),
    "releases": _Word(
        Field.version_range,
        "vllm-ascend {}".format,
        lambda launch, versions: in_range(launch.release, versions),
    ),
    "models": _list("model type {}", lambda launch, models: launch.model in models),
    "except_models": _list(
        "a model type other than {}", lambda launch, models: launch.model not in models
    ),
    "dtypes": _list(
        "{}", lambda launch, dtypes: launch.dtype in dtypes, ["float16", "bfloat16", "float32"]
    ),
    "variables": _list("{} switched on", lambda launch, names: all(map(launch.variable, names))),
    "variables_off": _list(
        "{}=0", lambda launch, names: all(launch.variable(name) is False for name in names)
    ),
    "eplb": _list(
        "EPLB {}", lambda launch, modes: launch.eplb & set(modes), ["static", "dynamic", "record"]
    ),
    "expert_parallel": _flag(
        "expert parallel", "no expert parallel", lambda launch, on: launch.expert_parallel == on
    ),
    # A command does not show what other plugins register.
    "out_of_tree": _flag("a model from another plugin", "a built-in model", lambda _, on: not on),
    "dense_too": _flag(
        "with or without experts", "with experts", lambda launch, too: too or launch.experts > 1
    ),
    "eager": _flag("eager mode", "graph mode", lambda launch, on: launch.eager == on),
    "quantized": _flag(
        "quantized weights", "float weights", lambda launch, on: launch.quantized == on
    ),
    "min_tp": _number("tensor parallel size >= {}", lambda launch, size: launch.tp >= size),
    "max_tp": _number("tensor parallel size <= {}", lambda launch, size: launch.tp <= size),
    "min_dp": _number("data parallel size >= {}", lambda launch, size: launch.dp >= size),
    "min_pp": _number("pipeline parallel size >= {}", lambda launch, size: launch.pp >= size),
    "min_ranks": _number("DP x TP >= {}", lambda launch, size: launch.ranks >= size),
    "max_ranks": _number("DP x TP <= {}", lambda launch, size: launch.ranks <= size),
    "min_redundant": _number(
        "redundant experts >= {}", lambda launch, count: launch.redundant >= count
    ),
    # Any launch may get such a request. Only the lab knows which it sends: see `match`.
    "requests": _Word(
        lambda field: [each.one_of(KINDS) for each in field.each(at_least=1)],
        lambda kinds: f"requests with ({requests_in_words(kinds)})",
        lambda launch, kinds: True,
    ),
    "traits": _features("", wanted=True),
    "without": _features("without ", wanted=False),
}


@functools.cache
def read_trigger(field: Field) -> Trigger:
    return tuple(
        {word: _WORDS[word].read(value) for word, value in entry.fields([], _WORDS).items()}
        for entry in field.each(at_least=1)
    )


def in_words(conditions: Conditions) -> str:
    phrases = [_WORDS[word].phrase(value) for word, value in conditions.items()]
    return ", ".join(phrases) or "any launch"


def match(trigger: Trigger, launch: Launch, requests: Collection[str] = KINDS) -> Match | None:
    """An alternative that holds; else one that may hold; else None.

    `requests` has the kinds of request that the launch gets.
    """
    possible = None
    for conditions in trigger:
        if "requests" in conditions and set(requests).isdisjoint(conditions["requests"]):
            continue
        needs = []
        for word, value in _single_conditions(conditions):
            try:
                if not _WORDS[word].holds(launch, value):
                    break
            except Unknown as need:
                needs.append(str(need))
        else:
            if not needs:
                return Match(conditions, [])
            possible = possible or Match(conditions, list(dict.fromkeys(needs)))
    return possible


def _single_conditions(conditions: Conditions) -> Iterator[tuple[str, Any]]:
    """Features come one by one, so that an unknown one does not hide one that settles it."""
    for word, value in {"dense_too": False, **conditions}.items():
        if word in ("traits", "without"):
            yield from ((word, name) for name in value)
        else:
            yield word, value
