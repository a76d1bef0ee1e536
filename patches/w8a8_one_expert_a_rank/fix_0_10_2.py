"""The dispatcher is in ops/moe."""

from vllm_ascend_patches.runtime.overrides import wraps

from .fix_common import keep_scales, wake_for_one_expert

_DISPATCHER = "vllm_ascend.ops.moe.token_dispatcher:TokenDispatcherWithAll2AllV"

build = wraps(f"{_DISPATCHER}.__init__")(wake_for_one_expert)
step = wraps(f"{_DISPATCHER}._dispatch_postprocess", dormant=True)(keep_scales)
