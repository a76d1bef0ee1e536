"""The sweep's cases. Each value of one column meets each value of every other."""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from vllm_ascend_patches.lab import published
from vllm_ascend_patches.lab.experiment import Experiment, Request
from vllm_ascend_patches.lab.late_reader import FULL_PIPELINE
from vllm_ascend_patches.lab.sweep import modes
from vllm_ascend_patches.lab.sweep.layouts import GROUPS, in_layout
from vllm_ascend_patches.launch.shaped import Shaped
from vllm_ascend_patches.plan.matrix import in_range

# DP, PP, TP, expert parallel, SoC, mode, type
_EVERY_MODEL = """
    1 1 1  -   a2  graph  bfloat16
    1 1 2  EP  a3  eager  float16
    2 1 1  EP  a2  graph  w8a8
    2 1 2  -   a3  eager  bfloat16
    1 2 1  -   a2  eager  float16
"""
_EVERY_LAYER = """
    1 1 1  -   a2  eager  w8a8
    1 1 1  EP  a3  eager  float16
    1 1 2  -   a3  graph  w8a8
    1 1 2  EP  a2  eager  w8a8
    1 1 4  EP  a3  graph  bfloat16
    2 1 1  -   a2  eager  float16
    2 1 1  EP  a3  eager  w8a8
    2 1 1  -   a3  graph  float16
    3 1 1  EP  a2  eager  bfloat16
    2 1 2  EP  a3  graph  w8a8
    2 1 2  EP  a2  eager  float16
    2 2 1  EP  a3  eager  bfloat16
    1 2 2  EP  a2  graph  w8a8
"""
# Between them these run each of vllm-ascend's MoE layers, with and without a shared expert.
_SIXTEEN_RANKS = {
    "deepseek_v3": "2 1 8  EP  a2  eager  w8a8",
    "qwen2_moe": "4 1 4  EP  a3  eager  float16",
    "qwen3_moe": "1 1 16  EP  a2  eager  bfloat16",
}
# W8A8 checkpoints have a matrix and scales for each expert. These models stack their experts.
_NEVER_W8A8 = ("dbrx", "gpt_oss", "granitemoe", "jamba", "llama4_text")

_LIKE_V3 = {"n_routed_experts": 256, "n_group": 8, "topk_group": 4, "num_experts_per_tok": 8}
# Its kernels refuse float32, and one norm takes its dtype from config.json.
_HYBRID = {"layer_types": ["linear_attention", "full_attention"], "declared_dtype": "bfloat16"}
_EP2 = "1 1 2  EP  a3  eager  bfloat16"
_UNUSUAL_MODELS: list[tuple[str, str, dict[str, Any], str]] = [
    ("deepseek_v2", "256 experts", _LIKE_V3, "1 1 1  -  a2  eager  w8a8"),
    ("deepseek_v3", "256 experts", _LIKE_V3, "2 1 1  -  a2  eager  bfloat16"),
    ("qwen3_moe", "256 experts", {"num_experts": 256}, "1 1 1  -  a2  eager  bfloat16"),
    ("deepseek_v3", "weights not normalised", {"norm_topk_prob": False}, _EP2),
    ("deepseek_v3", "groups of two", {"n_group": 8, "topk_group": 3}, _EP2),
    ("glm4_moe", "groups", GROUPS, "1 1 2  EP  a2  graph  float16"),
    ("deepseek_v3", "a large bias", {"n_group": 1, "topk_group": 1, "bias_offset": 32}, _EP2),
    ("qwen3_moe", "narrow experts", {"moe_intermediate_size": 47}, "1 1 2  -  a2  eager  float16"),
    ("deepseek_v3", "no shared expert", {"n_shared_experts": 0}, _EP2),
    ("glm4_moe", "no shared expert", {"n_shared_experts": 0}, _EP2),
    ("qwen2_moe", "no shared expert", {"shared_expert_intermediate_size": 0}, _EP2),
    ("qwen3_moe", "15 experts", {"num_experts": 15}, _EP2),
    ("qwen2_moe", "15 experts", {"num_experts": 15}, "1 1 2  EP  a2  graph  float16"),
    (
        "qwen3_moe",
        "one expert a rank",
        {"num_experts": 2, "num_experts_per_tok": 1},
        "1 1 2  EP  a3  eager  w8a8",
    ),
]
# In the shape of the published model, with W8A8 as ModelSlim writes it.
_EVERY_PUBLISHED_MODEL = """
    1 1 2  EP  a3  eager  bfloat16
    2 1 1  -   a2  graph  bfloat16
"""
_MAIN_MODELS = ("deepseek_v3", "glm4_moe", "qwen3_moe")
_EVERY_MAIN_MODEL = """
    1 1 1  -   a2  graph  float16
    1 1 2  EP  a3  eager  w8a8
    2 1 1  EP  a2  graph  w8a8
    2 1 2  EP  a3  eager  bfloat16
    1 2 1  -   a2  eager  w8a8-float16
"""
_PUBLISHED_ON_SIXTEEN = {"qwen3_moe": "2 1 8  EP  a3  graph  w8a8"}
_PARTLY_FLOAT = "1 1 2  EP  a3  eager  w8a8"


class SweepCase(NamedTuple):
    experiment: Experiment
    unusual: str = ""  # how the model differs from published ones, or the load from the others
    mode: str = ""  # words of modes.py

    @property
    def is_published(self) -> bool:
        return isinstance(self.experiment.checkpoint, Shaped) and not self.mode

    @property
    def name(self) -> str:
        note = (
            f"as published, {self.experiment.launch.dtype}" if self.is_published else self.unusual
        )
        if self.mode:
            note = f"{self.experiment.launch.dtype}, with {self.mode}"
        return f"{self.experiment}, {note}" if note else str(self.experiment)


def cases(
    models: Collection[str], published_models: Collection[str] = (), release: str = ""
) -> list[SweepCase]:
    """`models` run in a tiny shape; `published_models` in their own, and in the modes too."""
    found = [case for case in _tiny_cases(sorted(models)) if case.experiment.launch.model in models]
    if release and in_range(release, ">=0.18"):
        found += [case for case in _with_long_contexts() if case.experiment.launch.model in models]
    for model in sorted(published_models):
        rows = _EVERY_MAIN_MODEL if model in _MAIN_MODELS else _EVERY_PUBLISHED_MODEL
        rows += _PUBLISHED_ON_SIXTEEN.get(model, "")
        found += [SweepCase(_published(model, row)) for row in rows.splitlines() if row.strip()]
    for row in modes.rows(release) if release else ():
        if row.split()[0] in published_models:
            experiment = modes.in_mode(row).but(answer_within=100)  # a pair too, on a busy host
            found.append(SweepCase(experiment, mode=" ".join(row.split()[8:])))
    return found


def _tiny_cases(models: Collection[str]) -> Iterator[SweepCase]:
    for model in models:
        rows = _EVERY_MODEL + _EVERY_LAYER * (model in _SIXTEEN_RANKS)
        if model.startswith(_NEVER_W8A8):
            rows = rows.replace("w8a8", "float16")
        yield from (SweepCase(in_layout(model, row)) for row in rows.splitlines() if row.strip())
    for model, unusual, config, row in _UNUSUAL_MODELS:
        yield SweepCase(in_layout(model, row, config), unusual)
    hybrid = in_layout("qwen3_next", "1 1 1  -  a2  eager  bfloat16", _HYBRID)
    # One request, as Triton's interpreter takes long over its kernels.
    yield SweepCase(hybrid.but(requests=[[Request(5, 3)]], answer_within=100), "linear attention")
    # A spawned worker misses what vllm-ascend patches in its parent, as for this model's layer.
    # It also imports torch's compiler in its first step.
    spawned = in_layout("llama4_text", _EP2).but(workers="spawn", answer_within=100)
    yield SweepCase(spawned, "spawned workers")
    yield SweepCase(FULL_PIPELINE, "a full pipeline on a busy host")
    for model, row in _SIXTEEN_RANKS.items():
        yield SweepCase(in_layout(model, _PARTLY_FLOAT).but(float_layers=[0]), "a float layer")
        yield SweepCase(in_layout(model, row))


def _with_long_contexts() -> Iterator[SweepCase]:
    """These releases have faults that only a prompt of several steps shows."""
    requests, chunks = [[Request(5, 2), Request(40, 4)]], {"max-num-batched-tokens": 8}
    for model, row, config in [
        ("mixtral", "1 2 1  -  a2  eager  float16", {}),
        ("mixtral", "1 1 1  -  a2  eager  float16", {"sliding_window": 8}),
        ("deepseek_v3", "1 1 1  -  a2  eager  float16", {}),
    ]:
        experiment = in_layout(model, row, config).but(requests=requests, options=chunks)
        yield SweepCase(experiment, "a prompt in chunks" + ", past a window" * bool(config))


@functools.cache
def _published(model: str, row: str) -> Experiment:
    layout, _, kind = row.rpartition(" ")
    dtype = "float16" if "float16" in kind.split("-") else "bfloat16"
    config = {**published.CONFIGS[model], "torch_dtype": dtype}
    experiment = in_layout(model, f"{layout} {dtype}")
    return published.as_published(experiment, config, w8a8=kind.startswith("w8a8"))
