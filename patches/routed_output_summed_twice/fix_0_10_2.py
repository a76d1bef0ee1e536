"""On this release most blocks ask their layer whether to all-reduce. Four do not."""

from typing import Any

from vllm.forward_context import get_forward_context

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_common import MODELS, as_partial_sum, is_marked, mark_layer

_IS_COMPLETE = {"allgathercommimpl": False, "alltoallcommimpl": True, "mc2commimpl": True}

bailing = wraps(f"{MODELS}.bailing_moe:BailingMoE.__init__")(mark_layer)
dots1 = wraps(f"{MODELS}.dots1:Dots1MoE.__init__")(mark_layer)
hunyuan = wraps(f"{MODELS}.hunyuan_v1:HunYuanSparseMoeBlock.__init__")(mark_layer)
step3 = wraps(f"{MODELS}.step3_text:FusedMoEBlock.__init__")(mark_layer)


@wraps("vllm_ascend.ops.common_fused_moe:AscendFusedMoE.forward_impl", dormant=True)
def leave_partial_sum(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    routed = original(layer, *args, **kwargs)
    if not is_marked(layer):
        return routed
    return as_partial_sum(routed, get_forward_context().moe_comm_method_name, _IS_COMPLETE)
