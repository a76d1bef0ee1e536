"""Upstream: a merged layer gathers LoRA's first product, although each TP rank has all of it.
Right: only fully sharded adapters need that, and they have classes of their own.
Fix: under TP, apply the adapter as any other linear layer does.
"""

from __future__ import annotations

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm.lora.layers.column_parallel_linear:MergedColumnParallelLinearWithLoRA.apply")
def apply_without_gathering(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    from vllm.lora.layers.base_linear import BaseLinearLayerWithLoRA

    apply = BaseLinearLayerWithLoRA.apply if layer.tp_size > 1 else original
    return apply(layer, *args, **kwargs)
