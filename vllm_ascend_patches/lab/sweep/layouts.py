"""A row of the sweep's tables: DP, PP, TP, expert parallel, SoC, mode and type."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from vllm_ascend_patches.lab.experiment import Experiment, Request, tiny

_WITH_LONG_PROMPTS = ("glm4_moe", "qwen2_moe")
GROUPS = {"n_group": 4, "topk_group": 2}
_AS_PUBLISHED: dict[str, dict[str, Any]] = {
    "deepseek_v2": {**GROUPS, "topk_method": "group_limited_greedy", "routed_scaling_factor": 2.0},
    "deepseek_v3": {**GROUPS, "routed_scaling_factor": 2.5},
    "dots1": {"routed_scaling_factor": 2.5},
}


def in_layout(model: str, row: str, config: Mapping[str, Any] | None = None) -> Experiment:
    *sizes, expert_parallel, soc, mode, dtype = row.split()
    dp, pp, tp = map(int, sizes)
    # On A3, one release's layer takes all-to-all only for steps of over 512 x TP tokens.
    is_long = (expert_parallel, soc) == ("EP", "a3") and model in _WITH_LONG_PROMPTS and tp <= 2
    long = 512 * tp + 7 if is_long else 22
    # Two requests run at a time: counts that do not divide, a prefill beside a decode, and a last
    # token alone. The other ranks idle while the first prefills, and while it decodes.
    # In a pipeline that last token's request also moves up, as the one before it has ended.
    first, second = (5, 2) if pp > 1 else (2, 5)
    requests = [[Request(5, first), Request(10, second), Request(long, 4)]]
    requests += [[Request(7 - 2 * rank, 2 + rank)] for rank in range(dp - 1)]
    return tiny(
        model,
        soc=soc,
        tp=tp,
        expert_parallel=expert_parallel == "EP",
        eager=mode == "eager",
        dtype=dtype,
        w8a8=dtype == "w8a8",
        pp=pp,
        quick=True,
        answer_within=20,
        requests=requests,
        config={**_AS_PUBLISHED.get(model, {}), **(config or {})},
        options={"max-num-seqs": 2, "num-gpu-blocks-override": 32},
    )
