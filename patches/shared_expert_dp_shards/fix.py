"""Upstream: shared-expert DP cuts a step's tokens over the TP ranks, by several different counts.
Right: attention, the residual and MC2's mask all cut the padded step, and its end finds the count.
Fix: pad attention's output, and for MC2 the step. Qwen3-MoE cuts nothing, so its layer must.
"""

from typing import Any

import torch
from vllm.config import get_current_vllm_config
from vllm.forward_context import get_forward_context

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import Scoped

_DEEPSEEK = "vllm_ascend.models.deepseek_v2"
_IN_DEEPSEEK = Switch()
_ROWS_A_RANK = Scoped[int]()  # while attention runs


class _MetadataByLayer(dict[str, Any]):
    """Attention looks its own up. The last layer asks for the count, which all have alike."""

    @property
    def num_actual_tokens(self) -> int:
        return int(next(iter(self.values())).num_actual_tokens)


@after("custom_layer.__init__")
def notice_shared_expert_dp(layer: Any) -> None:
    if not layer.enable_shared_expert_dp:
        return
    if get_current_vllm_config().model_config.use_mla:
        _IN_DEEPSEEK.turn_on()
    elif layer.ep_size >= 16:  # all-to-all also takes tokens that are not cut, but MC2 does not
        layer.enable_shared_expert_dp = False


@wraps(f"{_DEEPSEEK}:CustomDeepseekV2DecoderLayer.forward", when=_IN_DEEPSEEK)
def pad_for_mc2(
    original: Function,
    layer: Any,
    positions: Any,
    hidden_states: Any,
    residual: Any,
    *a: Any,
    **k: Any,
) -> Any:
    context = get_forward_context()
    cuts = layer.layer_idx in (layer.first_k_dense_replace, layer.layers)  # the latter is MTP's
    if cuts and context.fused_moe_state.name == "MC2":
        hidden_states = _padded(hidden_states, context.padded_num_tokens)
        residual = None if residual is None else _padded(residual, context.padded_num_tokens)
    if type(context.attn_metadata) is dict:
        context.attn_metadata = _MetadataByLayer(context.attn_metadata)
    return original(layer, positions, hidden_states, residual, *a, **k)


@wraps("vllm_ascend.attention.mla_v1:AscendMLAImpl.forward", when=_IN_DEEPSEEK)
def note_the_shard(original: Function, *args: Any) -> Any:
    with _ROWS_A_RANK.holding(len(args[-1])):  # of the output
        return original(*args)


@wraps(f"{_DEEPSEEK}:CustomDeepseekV2RowParallelLinearReplaceAllreduce.forward", when=_IN_DEEPSEEK)
def scatter_the_padded_step(original: Function, linear: Any, rows: Any, **kwargs: Any) -> Any:
    """Attention gives only the real tokens, and takes no more rows back. The rest is padding."""
    assert _ROWS_A_RANK.value
    shard, bias = original(linear, _padded(rows, _ROWS_A_RANK.value * linear.tp_size), **kwargs)
    return shard[: len(rows)], bias


def _padded(rows: torch.Tensor, count: int) -> torch.Tensor:
    spare = count - len(rows)
    return torch.nn.functional.pad(rows, (0, 0, 0, spare)) if spare > 0 else rows
