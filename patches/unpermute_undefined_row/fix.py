"""Upstream: all-gather has unpermute read row 1 for each choice of another rank's expert.
Right: it reads only rows that are finite, whatever their weight. Row 1 may be unwritten.
Fix: point those choices at a spare row of zeros.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Switch, before, replaces

_COMBINE = "token_dispatchers:TokenDispatcherWithAllGather.token_combine"
_EXPERTS_ARE_SPLIT = Switch()


@before("runner.load_model")
def notice_expert_parallelism(runner: Any) -> None:
    from vllm.distributed import get_ep_group

    if runner.parallel_config.enable_expert_parallel and get_ep_group().world_size > 1:
        _EXPERTS_ARE_SPLIT.turn_on()


@replaces(_COMBINE, releases="<0.12", when=_EXPERTS_ARE_SPLIT)
def combine_as_remembered(dispatcher: Any, hidden_states: Any, bias: Any = None) -> Any:
    context = {name: getattr(dispatcher, name) for name in ("expanded_row_idx", "topk_weights")}
    # As the original, it lets go of the step's tensors.
    dispatcher.expanded_row_idx = dispatcher.topk_weights = dispatcher.topk_ids = None
    return combine_own_rows(dispatcher, hidden_states, context)


@replaces(_COMBINE, releases=">=0.13,<0.18", when=_EXPERTS_ARE_SPLIT)
def combine_into_a_result(dispatcher: Any, *args: Any, **kwargs: Any) -> Any:
    from vllm_ascend.ops.fused_moe.token_dispatcher import TokenCombineResult

    return TokenCombineResult(combine_own_rows(dispatcher, *args, **kwargs))


@replaces(_COMBINE, releases="==0.12.0", when=_EXPERTS_ARE_SPLIT)
def combine_own_rows(
    dispatcher: Any, hidden_states: Any, context_metadata: dict[str, Any], bias: Any = None
) -> Any:
    from vllm_ascend_patches.kernels import combine

    places, weights = context_metadata["expanded_row_idx"], context_metadata["topk_weights"]
    return combine(hidden_states, places, weights).view(dispatcher.original_shape)


@replaces(_COMBINE, releases=">=0.18", when=_EXPERTS_ARE_SPLIT)
def combine_by_record(
    dispatcher: Any, hidden_states: Any, combine_metadata: Any, bias: None = None
) -> Any:
    from vllm_ascend_patches.kernels import combine

    places, weights = combine_metadata.expanded_row_idx, combine_metadata.topk_weights
    return combine(hidden_states, places, weights).view(combine_metadata.restore_shape)
