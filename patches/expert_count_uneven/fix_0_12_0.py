"""This release has one layer."""

from vllm_ascend_patches.runtime.overrides import wraps

from .fix_common import add_spare_slots

layer = wraps("vllm_ascend.ops.fused_moe.fused_moe:AscendFusedMoE.__init__")(add_spare_slots)
