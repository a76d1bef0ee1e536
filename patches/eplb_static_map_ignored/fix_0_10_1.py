"""All exchanges, float and W8A8, start in one function."""

from typing import Any

from vllm.forward_context import get_forward_context

from vllm_ascend_patches.runtime.overrides import Function, wraps

from .fix_common import LAYER, in_physical_ids, note_placement

layer = wraps(f"{LAYER}:AscendFusedMoE.__init__")(note_placement)


@wraps(f"{LAYER}:unified_fused_experts_eager", dormant=True)
def exchange_by_placement(original: Function, *args: Any, **call: Any) -> Any:
    dispatcher = type(get_forward_context().token_dispatcher).__name__
    all_gather = dispatcher == "TokenDispatcherWithAllGather"
    return original(*args, **in_physical_ids(call, all_gather=all_gather))
