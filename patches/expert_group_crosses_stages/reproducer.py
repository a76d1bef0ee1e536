"""Where MC2 needs two stages of 16 ranks, a probe shows the cause, but no run shows the hang."""

from typing import Any

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_STAGES = tiny("deepseek_v3", soc="a3", expert_parallel=True, pp=2, dtype="float16")
_WITH_DP = _STAGES.but(
    model="mixtral", requests=[[Request(5), Request(11)], [Request(7, new_tokens=3)]]
)
_SIXTEEN = tiny("deepseek_v3", dtype="float16", requests=[[Request(5, 2)]] * 16, quick=True)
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
        _WITH_DP.but(probe=f"{__name__}:check_members"),
        fails_as="crash",
        saying="MC2 would send",
        releases=">=0.10,<0.10.2",
        masked=True,  # on a busy host, by pipeline-reply-race
    ),
    Case(_STAGES.but(tp=2), "crash", _NO_EXPERTS_LEFT, releases="<0.10"),
    Case(_SIXTEEN, "crash", "has no len", releases="<0.10", masked=True, alone=False),
    Case(
        _WITH_DP.but(answer_within=15),
        "hang",
        "no answer",
        releases=">=0.10.2",
        masked=True,
    ),
]
