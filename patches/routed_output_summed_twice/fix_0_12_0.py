"""On this release the layer completes the shared expert too, and five blocks sum both again."""

from typing import Any

from vllm.forward_context import get_forward_context

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_common import MODELS, as_partial_sum, is_marked, mark_layer

_LAYERS = "vllm_ascend.ops.fused_moe.fused_moe"
_IS_COMPLETE = {"ALLGATHER": False, "ALLTOALL": True, "FUSED_ALLTOALL": True, "MC2": True}

dots1 = wraps(f"{MODELS}.dots1:Dots1MoE.__init__")(mark_layer)
hunyuan = wraps(f"{MODELS}.hunyuan_v1:HunYuanSparseMoeBlock.__init__")(mark_layer)
kimi = wraps(f"{MODELS}.kimi_linear:KimiMoE.__init__")(mark_layer)
minimax = wraps(f"{MODELS}.minimax_m2:MiniMaxM2MoE.__init__")(mark_layer)
step3 = wraps(f"{MODELS}.step3_text:FusedMoEBlock.__init__")(mark_layer)


def _partial(layer: Any, states: Any) -> Any:
    if not is_marked(layer):
        return states
    return as_partial_sum(states, get_forward_context().moe_comm_type.name, _IS_COMPLETE)


@wraps(f"{_LAYERS}:AscendFusedMoE.forward_impl", dormant=True)
def leave_routed_partial(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    return _partial(layer, original(layer, *args, **kwargs))


@wraps(
    f"{_LAYERS}:AscendSharedFusedMoE.forward_impl", dormant=True
)  # it calls the one above for `routed`
def leave_shared_partial(original: Function, layer: Any, *args: Any, **kwargs: Any) -> Any:
    shared, routed = original(layer, *args, **kwargs)
    return _partial(layer, shared), routed
