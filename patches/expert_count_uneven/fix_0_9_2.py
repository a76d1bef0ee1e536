"""vLLM's own layer follows the expert map, and is right."""

from vllm_ascend_patches.runtime.overrides import wraps

from .fix_common import add_spare_slots

layer = wraps("vllm_ascend.ops.fused_moe:AscendFusedMoE.__init__")(add_spare_slots)
