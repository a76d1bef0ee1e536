"""Each exchange is a function of its own. W8A8's MC2 and all-to-all follow the map already."""

from functools import partial

from vllm_ascend_patches.runtime.overrides import wraps

from .fix_common import LAYER, note_placement, select_by_placement, send_by_placement

_W8A8 = "vllm_ascend.quantization.w8a8_dynamic"
_with_a_map = partial(wraps, dormant=True)

layer = wraps(f"{LAYER}:AscendFusedMoE.__init__")(note_placement)
mc2 = _with_a_map(f"{LAYER}:fused_experts_with_mc2")(send_by_placement)
all_to_all = _with_a_map(f"{LAYER}:fused_experts_with_all2all")(send_by_placement)
buffered_all_to_all = _with_a_map(f"{LAYER}:fused_experts_with_all2all_buffer")(send_by_placement)
all_gather = _with_a_map(f"{_W8A8}:fused_experts_with_allgather")(select_by_placement)
