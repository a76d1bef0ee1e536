"""ModelConfig is in vllm.config."""

from vllm_ascend_patches.runtime.overrides import wraps

from .fix_common import refuse_early

check = wraps("vllm.config:ModelConfig.verify_with_parallel_config")(refuse_early)
