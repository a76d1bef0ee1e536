"""On 0.10.0 and 0.10.1, MC2 takes two stages of 16 ranks, so there the group itself is checked."""

from dataclasses import replace
from typing import Any

from vllm_ascend_patches.verify.case import Case, Launch, Request

_STAGES = Launch("deepseek_v3", soc="a3", expert_parallel=True, pp=2, dtype="float16")
_WITH_DP = replace(
    _STAGES, model="mixtral", requests=[[Request(5), Request(11)], [Request(7, new_tokens=3)]]
)
_SIXTEEN = Launch("deepseek_v3", dtype="float16", requests=[[Request(5, 2)]] * 16, quick=True)
# Either rank of the second stage may raise first: their counts of experts are 0 and -8.
_NO_EXPERTS_LEFT = r"existing size \(0\)|inconsistent with step sign"


def check_members(worker: Any) -> None:
    from vllm.distributed import get_ep_group
    from vllm_ascend.distributed.parallel_state import get_mc2_group

    found, holders = get_mc2_group().ranks, get_ep_group().ranks
    if found != holders:
        raise ValueError(f"MC2 would send to ranks {found}, but the experts are on {holders}")


CASES = [
    Case(
        replace(_WITH_DP, probe=f"{__name__}:check_members"),
        fails_as="crash",
        saying="MC2 would send",
        releases=["0.10.0", "0.10.1.1"],
        hidden=True,  # on a busy host, by pipeline-reply-race
    ),
    Case(replace(_STAGES, tp=2), "crash", _NO_EXPERTS_LEFT, releases=["0.9.2"]),
    Case(_SIXTEEN, "crash", "has no len", releases=["0.9.2"], hidden=True),
    Case(
        replace(_WITH_DP, answer_within=15),
        "hang",
        "no answer",
        releases=["0.10.2", "0.12.0"],
        hidden=True,
    ),
]
