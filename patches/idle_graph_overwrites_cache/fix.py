"""Upstream: an idle DP rank replays a full graph, which writes to the KV slots of its last step.
Right: an idle step leaves the cache alone, as running and later requests read those slots.
Fix: point its slots at the block that no request has, as upstream does for a step's padding.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, before, wraps

_WITH_FULL_GRAPHS_UNDER_DP = Switch()


@after("runner.load_model")
def notice_full_graphs_under_dp(runner: Any) -> None:
    if runner.dp_size > 1 and runner.compilation_config.cudagraph_mode.has_full_cudagraphs():
        _WITH_FULL_GRAPHS_UNDER_DP.turn_on()


@wraps(
    "runner._build_dummy_attn_metadata", releases=">=0.12,<0.18", when=_WITH_FULL_GRAPHS_UNDER_DP
)
def clear_slots(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    metadata = original(runner, *args, **kwargs)
    if metadata is not None:  # without it, attention does not run
        for table in runner.input_batch.block_table.block_tables:
            table.slot_mapping.gpu.zero_()
    return metadata


@after("runner._build_dummy_attn_metadata", releases="<0.12", when=_WITH_FULL_GRAPHS_UNDER_DP)
def clear_the_runners_slots(runner: Any) -> None:
    runner.slot_mapping.zero_()


@before("runner._dummy_run", releases=">=0.18", when=_WITH_FULL_GRAPHS_UNDER_DP)
def clear_slots_first(runner: Any) -> None:
    for table in runner.input_batch.block_table.block_tables:
        table.slot_mapping.gpu.fill_(-1)  # here padding has no slot at all
