"""Each exchange is a function of its own. W8A8's MC2 and all-to-all follow the map already."""

from vllm_ascend_patches.runtime.overrides import wraps

from .fix_common import LAYER, note_placement, select_by_placement, send_by_placement

layer = wraps(f"{LAYER}:AscendFusedMoE.__init__")(note_placement)
mc2 = wraps(f"{LAYER}:fused_experts_with_mc2")(send_by_placement)
all_to_all = wraps(f"{LAYER}:fused_experts_with_all2all")(send_by_placement)
buffered_all_to_all = wraps(f"{LAYER}:fused_experts_with_all2all_buffer")(send_by_placement)
all_gather = wraps("vllm_ascend.quantization.w8a8_dynamic:fused_experts_with_allgather")(
    select_by_placement
)
