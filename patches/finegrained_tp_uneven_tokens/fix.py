"""Upstream: eager DP ranks keep their own lengths, though some layers are cut over those ranks.
Right: those layers gather equal parts from each rank.
Fix: ask for the padding that a graph gets.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_WITH_CUT_LAYERS = Switch()


@after("runner.__init__", releases=">=0.18")
def notice_cut_layers(runner: Any) -> None:
    sizes = runner.ascend_config.finegrained_tp_config
    parts = ("embedding", "oproj", "mlp")
    if any(getattr(sizes, f"{part}_tensor_parallel_size") for part in parts):
        _WITH_CUT_LAYERS.turn_on()


@wraps("runner._sync_batch_across_dp", releases="==0.18.0", when=_WITH_CUT_LAYERS)
@wraps("runner._sync_metadata_across_dp", releases=">=0.23", when=_WITH_CUT_LAYERS)
def pad_alike(original: Function, *args: Any, **named: Any) -> Any:
    return original(*args, **{**named, "allow_dp_padding": True})
