"""Holds the words of plan/triggers.py against the facts of a launch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Callable

from vllm_ascend_patches.audit.command import Unknown
from vllm_ascend_patches.audit.facts import Facts
from vllm_ascend_patches.plan.triggers import Conditions

_DEEPSEEK = ("deepseek_v2", "deepseek_v3", "kimi_k2")
# Their blocks route so whatever config.json says.
_LIKE_V3 = ("glm4_moe", "glm4v_moe", "glm4v_moe_text")
_ALWAYS_BIASED = (*_LIKE_V3, "afmoe", "ernie4_5_moe", "kimi_linear", "minimax_m2")
_SHARED_EXPERT_SETTINGS = (
    *("n_shared_experts", "num_shared_experts", "moe_num_shared_experts"),
    *("shared_expert_intermediate_size", "use_mixed_mlp_moe"),
)


def _has_custom_layer(facts: Facts) -> bool:
    is_qwen = facts.model == "qwen3_moe" and not facts.is_before("0.10")
    return facts.is_before("0.11") and (facts.model in _DEEPSEEK or (is_qwen and facts.eager))


def _has_bias(facts: Facts) -> bool:
    return facts.model in _ALWAYS_BIASED or facts.config.get("topk_method") == "noaux_tc"


def _is_sigmoid(facts: Facts) -> bool:
    scoring = facts.config.get("scoring_func") or facts.config.get("score_function")
    return facts.model in _LIKE_V3 or scoring == "sigmoid"


def _is_normalised(facts: Facts) -> bool:
    return bool(facts.config.get("norm_topk_prob", True))


def _has_odd_groups(facts: Facts) -> bool:
    groups = facts.setting("n_group", default=1) or 1
    hidden, kept = facts.setting("hidden_size", "d_model"), facts.setting("topk_group", default=1)
    is_narrow = hidden < facts.setting("num_experts_per_tok") * groups * kept
    return bool(hidden % groups or is_narrow)


def _is_beyond_a_chunk(facts: Facts) -> bool:
    chunk = facts.setting("attention_chunk_size")
    return (
        bool(chunk)
        and facts.number("max-model-len", facts.setting("max_position_embeddings")) > chunk
    )


def _has_small_graphs(facts: Facts) -> bool:
    sizes = facts.settings("compilation-config").get("cudagraph_capture_sizes")
    if sizes:  # vllm-ascend leaves other lists than vLLM's own alone
        return sizes in ([1, 2], [1, 2, 4], [1, 2, 4, 8], [1, 2, 4, 8, 16])
    return facts.number("max-num-seqs", 256) < 12


TRAITS: dict[str, Callable[[Facts], object]] = {
    "custom-layer": _has_custom_layer,
    "shared-expert": lambda f: f.setting(*_SHARED_EXPERT_SETTINGS),
    "state-space": lambda f: "mamba" in str(f.config.get("layer_types") or "mamba"),
    "256-experts": lambda f: f.experts == 256,
    "uneven-experts": lambda f: f.ep > 1 and not f.eplb and f.experts % f.ep,
    "uneven-width": lambda f: (
        not f.expert_parallel and f.setting("moe_intermediate_size") % f.ranks
    ),
    "one-expert-a-rank": lambda f: f.ep > 1 and f.experts <= f.ep,
    "over-24-experts-a-rank": lambda f: f.experts > 24 * f.ep,
    "groups": lambda f: f.setting("n_group"),
    "limited-groups": lambda f: f.setting("topk_group") < f.setting("n_group"),
    "odd-groups": _has_odd_groups,
    "small-groups": lambda f: f.experts <= 2 * f.setting("n_group", default=1),
    "routing-bias": _has_bias,
    "large-bias": lambda f: _has_bias(f) and f.checkpoint.largest_bias() >= 2,
    "sigmoid": _is_sigmoid,
    "normalised": _is_normalised,
    "routes-like-v3": lambda f: _has_bias(f) and _is_sigmoid(f) and _is_normalised(f),
    "routed-scale": lambda f: f.setting("routed_scaling_factor", default=1) != 1,
    "float-moe-layer": lambda f: "FLOAT" in f.expert_kinds,
    "w4a8": lambda f: "W4A8_DYNAMIC" in f.expert_kinds,
    "fused-all-to-all": lambda f: (
        f.config.get("moe_quantize", f.config.get("quantize")) == "w8a8_dynamic"
    ),
    "beyond-attention-chunk": _is_beyond_a_chunk,
    "long-batches": lambda f: f.number("max-num-batched-tokens", 2**20) > 256 * f.tp,
    "small-graphs": _has_small_graphs,
    "speculation": lambda f: f.settings("speculative-config"),
    "context-parallel": lambda f: f.number("prefill-context-parallel-size") > 1,
    "external-launcher": lambda f: (
        f.command.get("distributed-executor-backend") == "external_launcher"
    ),
    "full-graph": lambda f: (
        "FULL" in str(f.settings("compilation-config").get("cudagraph_mode")).upper()
    ),
    "second-stream": lambda f: f.settings("additional-config").get(
        "multistream_overlap_shared_expert"
    ),
    "torchair": lambda f: f.settings("additional-config", "torchair_graph_config").get("enabled"),
    "v0": lambda f: f.is_before("0.11") and f.variable("VLLM_USE_V1") is False,
}
HOLDS: dict[str, Callable[[Facts, Any], object]] = {
    "soc": lambda f, soc: f.soc == soc,
    "releases": lambda f, releases: f.release in releases,
    "models": lambda f, models: f.model in models,
    "except_models": lambda f, models: f.model not in models,
    "dtypes": lambda f, dtypes: f.dtype in dtypes,
    "variables": lambda f, names: all(map(f.variable, names)),
    "variables_off": lambda f, names: all(f.variable(name) is False for name in names),
    "eplb": lambda f, modes: f.eplb.intersection(modes),
    "expert_parallel": lambda f, on: f.expert_parallel == on,
    "out_of_tree": lambda f, on: not on,  # a command does not show what other plugins register
    "dense_too": lambda f, also: also or f.experts > 1,
    "eager": lambda f, on: f.eager == on,
    "quantized": lambda f, on: f.quantized == on,
    "min_tp": lambda f, least: f.tp >= least,
    "max_tp": lambda f, most: f.tp <= most,
    "min_dp": lambda f, least: f.dp >= least,
    "min_pp": lambda f, least: f.pp >= least,
    "min_ranks": lambda f, least: f.ranks >= least,
    "max_ranks": lambda f, most: f.ranks <= most,
    "min_redundant": lambda f, least: f.redundant >= least,
    "traits": lambda f, name: TRAITS[name](f),
    "without": lambda f, name: not TRAITS[name](f),
}


def match(trigger: Sequence[Conditions], facts: Facts) -> tuple[Conditions, list[str]] | None:
    """An alternative that holds; else one that may, with what would settle it; else None."""
    possible = None
    for conditions in trigger:
        needs = []
        for test in _tests({"dense_too": False, **conditions}, facts):
            try:
                if not test():
                    break
            except Unknown as need:
                needs.append(str(need))
        else:
            if not needs:
                return conditions, []
            possible = possible or (conditions, list(dict.fromkeys(needs)))
    return possible


def _tests(conditions: Conditions, facts: Facts) -> Iterator[Callable[[], object]]:
    for key, value in conditions.items():
        for each in value if key in ("traits", "without") else [value]:
            yield partial(HOLDS[key], facts, each)
