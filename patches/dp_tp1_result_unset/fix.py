"""All-to-all and MC2 span the DP ranks by themselves, so the layer need not know of those."""

import dataclasses
from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wake, wraps


@wraps("vllm_ascend.ops.fused_moe:AscendFusedMoE.__init__")
def skip_dp_branch(original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
    original(layer, *args, **kwargs)
    # Under the switch for all-gather, which sets all_reduce_merge, the DP ranks do matter.
    if layer.ep_size == layer.dp_size > 1 and not layer.all_reduce_merge:
        layer.moe_parallel_config = dataclasses.replace(layer.moe_parallel_config, dp_size=1)
        wake("dp-token-exchange")  # where selected, it saves each step an all-reduce
