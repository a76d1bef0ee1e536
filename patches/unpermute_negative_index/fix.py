"""Upstream: all-gather has unpermute read row -1 for each choice of another rank's expert.
Right: it reads only rows that exist and are finite, whatever their weight.
Fix: point those choices at a spare row of zeros.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, replaces, wraps

_EXPERTS_ARE_SPLIT = Switch()


@before("runner.load_model")
def notice_expert_parallelism(runner: Any) -> None:
    from vllm.distributed import get_ep_group

    if runner.parallel_config.enable_expert_parallel and get_ep_group().world_size > 1:
        _EXPERTS_ARE_SPLIT.turn_on()


@replaces(
    "vllm_ascend.distributed.moe_comm_method:AllGatherCommImpl.unpermute",
    releases="<0.10.2",
    when=_EXPERTS_ARE_SPLIT,
)
def combine_in_place(method: Any, mlp_output: Any, hidden_states: Any) -> None:
    from vllm_ascend_patches.kernels import combine

    hidden_states.copy_(combine(mlp_output, method.expanded_row_idx, method.topk_weights))


@wraps(
    "token_dispatchers:TokenDispatcherWithAllGather.token_combine",
    releases=">=0.10.2",
    when=_EXPERTS_ARE_SPLIT,
)
def combine_own_rows(
    original: Function, dispatcher: Any, hidden_states: Any, bias: Any = None
) -> Any:
    from vllm_ascend_patches.kernels import combine

    if dispatcher.expert_map is None:
        return original(dispatcher, hidden_states, bias)
    summed = combine(hidden_states, dispatcher.expanded_row_idx, dispatcher.topk_weights)
    return summed.view(dispatcher.original_shape)
