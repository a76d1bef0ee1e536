"""Upstream: with one expert per rank, all-to-all reads its split sizes while they are on their way.
Right: a copy to the host is complete only once the host has waited for the stream.
Fix: wait there, as the branch for several experts does.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Switch, after

_DISPATCHER = "token_dispatchers:TokenDispatcherWithAll2AllV"
_WITH_ONE_EXPERT = Switch()


@after(f"{_DISPATCHER}.__init__")
def notice_one_expert(dispatcher: Any) -> None:
    if dispatcher.num_local_experts == 1:
        _WITH_ONE_EXPERT.turn_on()


@after(f"{_DISPATCHER}._preprocess", when=_WITH_ONE_EXPERT)
def wait_for_the_sizes(dispatcher: Any) -> None:
    torch.npu.current_stream().synchronize()  # type: ignore[attr-defined]
