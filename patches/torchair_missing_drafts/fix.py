"""Upstream: a TorchAir graph without room for a padding request pads the last real one.
Right: a request has as many rows as it has tokens.
Fix: run such a step outside the graph, on all DP ranks.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, before, wraps
from vllm_ascend_patches.runtime.state import Scoped

_TORCHAIRS = "vllm_ascend.torchair.torchair_model_runner:NPUTorchairModelRunner"

_WITH_DRAFTS = Switch()
_IS_BUSY = Scoped[bool]()


@before("runner.load_model")
def notice_drafts(runner: Any) -> None:
    from vllm_ascend.ascend_config import get_ascend_config

    if runner.speculative_config and get_ascend_config().torchair_graph_config.enabled:
        _WITH_DRAFTS.turn_on()


@wraps("runner.execute_model", when=_WITH_DRAFTS)
def note_busy_step(original: Function, *args: Any, **kwargs: Any) -> Any:
    with _IS_BUSY.holding(True):
        return original(*args, **kwargs)


@wraps("runner._get_forward_metadata_across_dp_and_pad", releases="<0.10.1", when=_WITH_DRAFTS)
@wraps(f"{_TORCHAIRS}._sync_metadata_across_dp", releases=">=0.10.1", when=_WITH_DRAFTS)
def leave_the_graph(
    original: Function, runner: Any, tokens: int, with_prefill: bool, enable_dbo: bool
) -> Any:
    """A step that is announced as a prefill runs eagerly."""
    if _IS_BUSY.value and not with_prefill:
        rows = runner.select_torchair_padded_batch_size(tokens)
        spare_requests = rows // runner.decode_token_per_req - runner.input_batch.num_reqs
        with_prefill = spare_requests < 0 or (spare_requests == 0 and tokens < rows)
    return original(runner, tokens, with_prefill, enable_dbo)
