"""Both layers have the fault."""

from vllm_ascend_patches.runtime.overrides import wraps

from .fix_common import add_spare_slots

custom_layer = wraps("vllm_ascend.ops.fused_moe:AscendFusedMoE.__init__")(add_spare_slots)
generic_layer = wraps("vllm_ascend.ops.common_fused_moe:AscendFusedMoE.__init__")(add_spare_slots)
