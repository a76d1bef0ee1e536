"""Upstream: the factory calls FlashLB's warm-up as a method, which it is not.
Right: it is a function of that policy's module.
Fix: build that policy here, and call the function.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps

_FLASHLB = 3


@wraps("vllm_ascend.eplb.core.policy.policy_factory:PolicyFactory.generate_policy")
def warm_up_by_function(original: Function, policy_type: int, config: Any) -> Any:
    if policy_type != _FLASHLB:
        return original(policy_type, config)
    from vllm_ascend.eplb.core.policy import policy_flashlb

    policy_flashlb.warm_up()
    return policy_flashlb.FlashLB(config)
