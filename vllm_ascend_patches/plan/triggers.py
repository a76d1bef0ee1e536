"""The words in which a manifest says which launches meet its fault."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable, NamedTuple

from vllm_ascend_patches.plan.document import Field

SOCS = ("a2", "a3")
Conditions = Mapping[str, Any]  # all must hold

# What a launch has or lacks. audit/facts.py finds them.
TRAITS = {
    "custom-layer": "vllm-ascend's own MoE layer (DeepSeek; eager Qwen3-MoE on 0.10)",
    "shared-expert": "a shared expert",
    "state-space": "state-space layers",
    "256-experts": "exactly 256 experts",
    "uneven-experts": "experts that the expert-parallel ranks do not divide",
    "uneven-width": "an expert width that DP x TP does not divide",
    "one-expert-a-rank": "one expert a rank",
    "over-24-experts-a-rank": "over 24 experts a rank",
    "groups": "grouped routing",
    "limited-groups": "routing that keeps only some groups",
    "odd-groups": "groups that do not fit the hidden size",
    "small-groups": "two experts a group, or fewer",
    "routing-bias": "a routing bias",
    "large-bias": "a routing bias with values of 2 or more in size",
    "sigmoid": "sigmoid scores",
    "normalised": "normalised routing weights",
    "routes-like-v3": "DeepSeek-V3's routing rule",
    "routed-scale": "a routed scaling factor other than 1",
    "float-moe-layer": "a MoE layer in float among quantized ones",
    "w4a8": "W4A8 weights",
    "fused-all-to-all": "quantize: w8a8_dynamic in config.json",
    "beyond-attention-chunk": "a context longer than the model's attention chunk",
    "long-batches": "over 256 x TP tokens a step",
    "small-graphs": "graphs of under 20 tokens only",
    "speculation": "speculative decoding",
    "context-parallel": "prefill context parallelism",
    "external-launcher": "the external launcher",
    "full-graph": "full decode graphs",
    "second-stream": "multistream_overlap_shared_expert",
    "torchair": "TorchAir graphs",
    "v0": "the V0 engine",
}


class Condition(NamedTuple):
    read: Callable[[Field], Any]
    phrase: Callable[[Any], str]


def _number(phrase: str) -> Condition:
    return Condition(Field.number, phrase.format)


def _flag(if_true: str, if_false: str) -> Condition:
    return Condition(Field.flag, lambda value: if_true if value else if_false)


def _list(phrase: str, *choices: str) -> Condition:
    def read(field: Field) -> list[str]:
        return [each.one_of(choices) if choices else each.text() for each in field.each(at_least=1)]

    return Condition(read, lambda values: phrase.format(" | ".join(values)))


def _traits(prefix: str) -> Condition:
    def phrase(names: list[str]) -> str:
        return ", ".join(prefix + TRAITS[name] for name in names)

    return Condition(_list("", *TRAITS).read, phrase)


CONDITIONS = {
    "soc": Condition(lambda field: field.one_of(SOCS), "SoC {}".format),
    "releases": _list("vLLM {}"),
    "models": _list("model type {}"),
    "except_models": _list("a model type other than {}"),
    "dtypes": _list("{}", "float16", "bfloat16", "float32"),
    "variables": _list("{} switched on"),
    "variables_off": _list("{}=0"),
    "eplb": _list("EPLB {}", "static", "dynamic", "record"),
    "expert_parallel": _flag("expert parallel", "no expert parallel"),
    "out_of_tree": _flag("a model from another plugin", "a built-in model"),
    "dense_too": _flag("with or without experts", "with experts"),  # the default is false
    "eager": _flag("eager mode", "graph mode"),
    "quantized": _flag("quantized weights", "float weights"),
    "min_tp": _number("tensor parallel size >= {}"),
    "max_tp": _number("tensor parallel size <= {}"),
    "min_dp": _number("data parallel size >= {}"),
    "min_pp": _number("pipeline parallel size >= {}"),
    "min_ranks": _number("DP x TP >= {}"),
    "max_ranks": _number("DP x TP <= {}"),
    "min_redundant": _number("redundant experts >= {}"),
    "traits": _traits(""),
    "without": _traits("without "),
}


def read_trigger(field: Field) -> tuple[Conditions, ...]:
    """Alternatives, of which one must hold."""
    return tuple(
        {key: CONDITIONS[key].read(value) for key, value in entry.fields([], CONDITIONS).items()}
        for entry in field.each(at_least=1)
    )


def in_words(conditions: Conditions) -> str:
    phrases = [CONDITIONS[key].phrase(value) for key, value in conditions.items()]
    return ", ".join(phrases) or "any launch"
