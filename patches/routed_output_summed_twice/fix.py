"""Upstream: MC2 and all-to-all give a complete output, and the block all-reduces it again.
Right: a block that always all-reduces must get a partial sum.
Fix: for such a block, turn a complete output back into a partial sum.
"""

from typing import Any

from vllm.forward_context import get_forward_context

from vllm_ascend_patches.moe import partial_sums
from vllm_ascend_patches.runtime.hooks import Function, Switch, after, replaces, wraps
from vllm_ascend_patches.runtime.state import State

_MODELS = "vllm.model_executor.models"

_RUNNER = "vllm_ascend.ops.fused_moe.fused_moe:AscendMoERunner"
_NEEDED = Switch()
_BLOCK_ALWAYS_SUMS = State[bool](__name__, "block_always_sums")  # on the layer


@after("moe_layer.__init__", releases="<0.10.2")
def mark_any_layer(layer: Any) -> None:
    """Here every block all-reduces, unless its layer does. Below 16 ranks all is all-gather."""
    if layer.moe_config.ep_size >= 16 and not layer.reduce_results:
        _mark(layer)


@after(f"{_MODELS}.bailing_moe:BailingMoE.__init__", releases=">=0.10.2,<0.12")
@after(f"{_MODELS}.dots1:Dots1MoE.__init__", releases=">=0.10.2")
@after(f"{_MODELS}.hunyuan_v1:HunYuanSparseMoeBlock.__init__", releases=">=0.10.2")
@after(f"{_MODELS}.step3_text:FusedMoEBlock.__init__", releases=">=0.10.2")
@after(f"{_MODELS}.kimi_linear:KimiMoE.__init__", releases=">=0.12")
@after(f"{_MODELS}.minimax_m2:MiniMaxM2MoE.__init__", releases=">=0.12,<0.18")
def mark_the_blocks_layer(block: Any) -> None:
    """The other blocks ask their layer whether to all-reduce."""
    if block.tp_size > 1:
        _mark(block.experts)


@replaces(f"{_RUNNER}.maybe_all_reduce_tensor_model_parallel", releases=">=0.18")
def ask_ascend_whether_to_sum(runner: Any, output: Any) -> Any:
    """A layer that sums for its block goes by vLLM's kernels, of which none runs here."""
    import torch

    return torch.ops.vllm.maybe_all_reduce_tensor_model_parallel(output)


def _mark(layer: Any) -> None:
    _BLOCK_ALWAYS_SUMS.set(layer, True)
    _NEEDED.turn_on()


@wraps("moe_layer.forward_impl", releases="<0.13,!=0.11.0", when=_NEEDED)
def leave_routed_partial(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    return _partial(layer, original(layer, *args, **kwargs))


@wraps("shared_moe_layer.forward_impl", releases="==0.12.0", when=_NEEDED)
def leave_shared_partial(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    """This layer completes the shared output too. It gets `routed` through the hook above."""
    shared, routed = original(layer, *args, **kwargs)
    return _partial(layer, shared), routed


def _partial(layer: Any, output: Any) -> Any:
    method = type(get_forward_context().moe_comm_method).__name__.lower()
    if _BLOCK_ALWAYS_SUMS.get(layer) and partial_sums.is_complete(method):
        return partial_sums.as_partial_sum(output)
    return output


@wraps("moe_layer.forward_impl", releases=">=0.11,!=0.12.0", when=_NEEDED)
@wraps("shared_moe_layer.forward_impl", releases=">=0.13", when=_NEEDED)
def leave_outputs_partial(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    """A call with events is a part of the shared layer's, which has both outputs."""
    output = original(layer, *args, **kwargs)
    is_final = not kwargs.get("return_with_event")
    if not (is_final and _BLOCK_ALWAYS_SUMS.get(layer) and partial_sums.step_is_complete()):
        return output
    if isinstance(output, tuple):
        return tuple(map(partial_sums.as_partial_sum, output))
    return partial_sums.as_partial_sum(output)
