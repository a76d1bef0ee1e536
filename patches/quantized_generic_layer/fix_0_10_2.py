"""The method follows the layer's exchange only where it expects a graph."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_common import build


@wraps("vllm_ascend.ops.common_fused_moe:AscendFusedMoE.__init__")
def follow_the_layer(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    from vllm_ascend.utils import get_ascend_soc_version

    method = build(original, layer, *args, **kwargs)
    # A3 never takes all-gather, and after any other exchange a complete result is right.
    if method and layer.ep_size > 1 and get_ascend_soc_version().name == "A2":
        method.use_aclgraph = True
