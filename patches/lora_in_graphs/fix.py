"""Upstream: LoRA goes by runs of tokens, whose number a graph freezes, or needs a host read.
Right: a graph finds each token's adapter in a buffer that stays in place.
Fix: use the kernels that go by token, and replay the same graphs with and without adapters.
"""

import sys
from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, before, replaces, wraps

_IN_GRAPHS = Switch()
_BASE = "vllm.lora.punica_wrapper.punica_base:PunicaWrapperBase"
_DISPATCH = "vllm.v1.cudagraph_dispatcher:CudagraphDispatcher.dispatch"
_NO_ADAPTER = -1


@after("runner.load_model", releases="<0.13")
def notice_lora_in_graphs(runner: Any) -> None:
    if runner.lora_config and runner.use_aclgraph:
        from vllm_ascend_patches.kernels.lora_by_token import define

        wrapper = runner.lora_manager._adapter_manager.punica_wrapper
        define(sys.modules[type(wrapper).__module__])
        _IN_GRAPHS.turn_on()


@after("runner.load_model", releases="==0.13.0")
def notice_with_own_kernels(runner: Any) -> None:
    """Here each wrapper chooses its kernels."""
    if runner.lora_config and runner.use_aclgraph:
        from vllm_ascend_patches.kernels.lora_by_token import define

        define(runner.lora_manager._adapter_manager.punica_wrapper)
        _IN_GRAPHS.turn_on()


@before("vllm_config.__post_init__", releases=">=0.18")
def capture_one_kind(config: Any) -> None:
    """vllm-ascend keeps a full graph's attention by its size alone, so a second would hang."""
    if config.lora_config:
        config.compilation_config.cudagraph_specialize_lora = False


@after("runner.load_model", releases=">=0.18")
def notice_with_several_wrappers(runner: Any) -> None:
    if runner.lora_config and runner.use_aclgraph:
        from vllm_ascend_patches.kernels.lora_by_token import define

        define(next(iter(runner.lora_manager._adapter_manager.punica_wrapper_mapping.values())))
        _IN_GRAPHS.turn_on()


@replaces(f"{_BASE}._update_prefill_metadata", when=_IN_GRAPHS)
def clear_padding(wrapper: Any, indices: Any) -> None:
    """Nothing reads the runs that the original counts."""
    wrapper._token_lora_indices[len(indices) :].fill_(_NO_ADAPTER)


@replaces("lora_wrapper._shrink_prefill", when=_IN_GRAPHS)
def shrink(wrapper: Any, y: Any, x: Any, weights: Any, scale: float) -> None:
    torch.ops.vllm_ascend_patches.lora_shrink(y, x, weights, wrapper._token_lora_indices, scale)


@replaces("lora_wrapper._expand_prefill", when=_IN_GRAPHS)
@replaces("lora_wrapper._expand_slice_prefill", when=_IN_GRAPHS)
def expand(wrapper: Any, y: Any, x: Any, weights: Any, *more: Any) -> None:
    """`more` has the slice, if there is one, and `add_inputs`, which all callers set."""
    start, size = more[:-1] or (0, y.shape[1])
    indices = wrapper._token_lora_indices
    torch.ops.vllm_ascend_patches.lora_expand(y, x, weights, indices, start, size)


@wraps(_DISPATCH, releases="==0.12.0", when=_IN_GRAPHS)
def choose_captured_graph(original: Function, *args: Any, **call: Any) -> Any:
    """vLLM may list each graph with and without LoRA, but vllm-ascend captures only one kind."""
    return original(*args, **{**call, "has_lora": True})


@wraps(_DISPATCH, releases=">=0.18", when=_IN_GRAPHS)
def choose_that_kind(original: Function, *args: Any, **call: Any) -> Any:
    return original(*args, **{**call, "has_lora": True, "num_active_loras": 1})
