"""ModelConfig is in vllm.config.model."""

from vllm_ascend_patches.runtime.overrides import wraps

from .fix_common import refuse_early

check = wraps("vllm.config.model:ModelConfig.verify_with_parallel_config")(refuse_early)
