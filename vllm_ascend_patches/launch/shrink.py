"""Shrinks a launch until two cores can run it, while upstream takes the same path."""

from __future__ import annotations

import itertools
from dataclasses import replace
from typing import Any

from vllm_ascend_patches.launch.differences import CannotRehearse, Differences
from vllm_ascend_patches.launch.features import FEATURES
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.shrink_model import shrink_model
from vllm_ascend_patches.plan.matrix import in_range

_FEW_RANKS, _MOST_RANKS = 16, 32
_OF_THE_LAYOUT = ("uneven-experts", "uneven-width", "one-expert-a-rank", "over-24-experts-a-rank")
_OF_THE_LENGTHS = ("long-batches", "beyond-attention-chunk")
_DEFAULT_STEP = 2048  # tokens; the server's, where it splits prompts
_GRAPH_FLAGS = ("cuda-graph-sizes", "cudagraph-capture-sizes", "max-cudagraph-capture-size")
_IN_CONFIG = ("hf-overrides", "rope-scaling", "rope-theta")


def shrink(real: Launch, differences: Differences) -> Launch:
    checkpoint = shrink_model(real, fewer_ranks(real), differences)
    return replace(shrink_flags(real, differences), checkpoint=checkpoint)


def shrink_flags(real: Launch, differences: Differences) -> Launch:
    small = fewer_ranks(real)
    if small.layout != real.layout:
        differences.changed.append(f"{real.layout} -> {small.layout}")
    small = _shorter(real, small)
    for flag in ("max-model-len", "max-num-batched-tokens"):
        before = real.max_model_len if flag == "max-model-len" else real.number(flag)
        if flag in small.options and small.number(flag) != before:
            differences.changed.append(f"--{flag} {before} -> {small.number(flag)}")
    small = _fewer_graphs(small, differences)
    differences.changed += [f"--{f} -> in config.json" for f in _IN_CONFIG if f in real.options]
    options = {flag: value for flag, value in small.options.items() if flag not in _IN_CONFIG}
    return replace(small, options=options)


def mc2_capacity(launch: Launch) -> int:
    """No longer step takes MC2, so a longer one reaches the other MoE communication method."""
    grows_with_tp = launch.expert_parallel and in_range(launch.release, ">=0.10.1,<0.11")
    return 512 * (launch.tp if grows_with_tp else 1)


def _with(launch: Launch, options: dict[str, Any]) -> Launch:
    return replace(launch, options={**launch.options, **options})


def _has(launch: Launch, features: tuple[str, ...]) -> list[bool]:
    return [bool(FEATURES[name].is_in(launch)) for name in features]


def _path(launch: Launch) -> list[bool]:
    """All that upstream asks of the number of ranks."""
    is_fused = launch.soc == "a3" and in_range(launch.release, ">=0.12")
    is_fused = is_fused and bool(FEATURES["fused-all-to-all"].is_in(launch))
    extra = launch.settings("additional-config")
    extra = {**extra, **launch.settings("additional-config", "finegrained_tp_config")}
    groups = [size for key, size in extra.items() if key.endswith("tensor_parallel_size") and size]
    return [
        *(size > 1 for size in (launch.dp, launch.tp, launch.pp)),
        launch.ep >= 16,
        launch.expert_parallel and launch.devices >= 16,
        is_fused and launch.ep <= (32 if in_range(launch.release, ">=0.13") else 16),
        not (launch.experts + launch.redundant) % launch.ep,
        *(isinstance(size, int) and not launch.dp % size for size in groups),
        *_has(launch, _OF_THE_LAYOUT),
    ]


def fewer_ranks(real: Launch) -> Launch:
    if real.devices <= _FEW_RANKS:
        return real
    flags = ("data-parallel-size", "tensor-parallel-size", "pipeline-parallel-size")
    sizes = [range(1, min(size, _MOST_RANKS) + 1) for size in (real.dp, real.tp, real.pp)]
    layouts = [
        _with(real, dict(zip(flags, (dp, tp, pp))))
        for dp, tp, pp in itertools.product(*sizes)
        if dp * tp * pp <= _MOST_RANKS and not real.tp % tp
    ]
    path = _path(real)
    alike = [each for each in layouts if _path(each) == path]
    if not alike:
        raise CannotRehearse(
            f"{real.devices} ranks: each layout of up to {_MOST_RANKS} takes another path upstream"
        )
    return min(alike, key=lambda each: (max(each.devices, _FEW_RANKS), -each.tp, each.devices))


def _shorter(real: Launch, small: Launch) -> Launch:
    """A step may still exceed MC2's capacity, and still be shorter than the longest prompt."""
    if real.is_longer_than_the_model:
        return small  # it does not start, and should not here
    flag = "max-num-batched-tokens"
    step = max(_DEFAULT_STEP, mc2_capacity(small)) + 512
    while True:
        options = {"max-model-len": min(real.max_model_len, step + 128)}
        if flag in real.options:
            splits_prompts = real.number(flag) < real.max_model_len
            options[flag] = min(real.number(flag), step if splits_prompts else step + 128)
        shorter = _with(small, options)
        if _has(shorter, _OF_THE_LENGTHS) == _has(small, _OF_THE_LENGTHS):
            return shorter
        step *= 2


def _fewer_graphs(launch: Launch, differences: Differences) -> Launch:
    """Upstream captures the more sizes, the fewer layers a model has. The largest one stays."""
    is_listed = any(flag in launch.options for flag in _GRAPH_FLAGS)
    is_listed = is_listed or bool(FEATURES["torchair"].is_in(launch))  # it has sizes of its own
    if launch.eager or is_listed or FEATURES["small-graphs"].is_in(launch):
        return launch
    compilation = launch.settings("compilation-config")
    if "cudagraph_capture_sizes" in compilation or "max_cudagraph_capture_size" in compilation:
        return launch
    decode = launch.number("max-num-seqs", 256) * (1 + launch.drafts)
    limits = (2 * decode, launch.number("max-num-batched-tokens", 512))
    largest = min(*limits, launch.max_model_len, 512) // 8 * 8
    sizes = [size for size in (1, 4, 24) if size < largest] + [max(largest, 1)]
    if FEATURES["flashcomm1"].is_in(launch) and largest >= launch.tp:  # it keeps only multiples
        sizes = sorted({*sizes, largest // launch.tp * launch.tp})
    differences.changed.append(f"graphs only for {', '.join(map(str, sizes))} tokens")
    compilation = {**compilation, "cudagraph_capture_sizes": sizes}
    # Before 0.12, -O3 is short for this flag, and would replace it. It is the default anyway.
    short = {"-O": None} if in_range(launch.release, "<0.12") else {}
    return _with(launch, {"compilation-config": compilation, **short})
