"""GLM-4.5 joins the models of vLLM 0.9.2."""

from vllm_ascend_patches.runtime.overrides import wraps

from .fix_0_9_2 import add_nothing, deepseek, dots1

__all__ = ["deepseek", "dots1"]

glm = wraps("vllm.model_executor.models.glm4_moe:Glm4MoE.__init__")(add_nothing)
