"""The method follows the layer's exchange only where it expects a graph."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wake, wraps

from .fix_common import build


@wraps("vllm_ascend.ops.common_fused_moe:AscendFusedMoE.__init__")
def follow_the_layer(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    method = build(original, layer, *args, **kwargs)
    if method and (method.use_aclgraph or layer.ep_size > 1):
        method.use_aclgraph = True
        wake("quantized-generic-layer")


@wraps("vllm_ascend.distributed.moe_comm_method:AllGatherCommImpl.permute", dormant=True)
def quantize_rows(original: Function, *args: Any) -> Any:
    from vllm_ascend_patches.kernels import quantize

    rows, counts, scales, count_type = original(*args)
    if args[-1]:  # apply_a8_quantization
        rows, scales = quantize(rows)
    return rows, counts, scales, count_type
