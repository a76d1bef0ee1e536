"""Upstream: on A3, --enable-expert-parallel alone selects MC2 or all-to-all.
Right: those need several ranks. One rank has all experts, and no expert map.
Fix: on one rank, take all-gather, which then sends nothing.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, replaces, wraps

_ON_ONE_RANK = Switch()


@before("runner.load_model")
def notice_one_rank(runner: Any) -> None:
    from vllm.distributed import get_ep_group

    if runner.parallel_config.enable_expert_parallel and get_ep_group().world_size == 1:
        _ON_ONE_RANK.turn_on()


@replaces("runner._select_moe_comm_method", releases="<0.11", when=_ON_ONE_RANK)
def name_all_gather(runner: Any, num_tokens: int) -> str:
    return "allgather"


@wraps("runner._select_moe_comm_method", releases=">=0.12", when=_ON_ONE_RANK)
def take_all_gather(original: Function, runner: Any, num_tokens: int) -> Any:
    method = original(runner, num_tokens)
    return None if method is None else type(method).ALLGATHER  # a dense model has none


@wraps("runner._select_moe_comm_method", releases="==0.11.0", when=_ON_ONE_RANK)
def take_all_gather_in_any_step(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    method = original(runner, *args, **kwargs)
    return None if method is None else type(method).ALLGATHER
