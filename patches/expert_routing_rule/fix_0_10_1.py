"""Both layers share one select_experts, in ops/layers."""

from vllm_ascend_patches.runtime.overrides import wraps

from .fix_common import check_rule, hide_expert_count

_SELECT = "vllm_ascend.ops.layers.experts_selector:select_experts"

generic_layer = wraps("vllm_ascend.ops.common_fused_moe:AscendFusedMoE.__init__")(check_rule)
custom_layer = wraps("vllm_ascend.ops.fused_moe:AscendFusedMoE.__init__")(check_rule)
select = wraps(_SELECT, dormant=True)(hide_expert_count)
