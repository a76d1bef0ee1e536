"""Upstream: in float16, MLA reads a cached context in the type of its queries, which is bfloat16.
Right: the cache is read in its own type, and attention gets all its tensors in bfloat16.
Fix: hand the queries back in float16, and convert everything where attention is called.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import Scoped

_MLA = "vllm_ascend.attention.mla_v1:AscendMLAImpl"
_IN_FLOAT16 = Switch()
_IN_A_CONTEXT = Scoped[bool]()


@after(f"{_MLA}.__init__")
def notice_float16(attention: Any) -> None:
    if attention.vllm_config.model_config.dtype == torch.float16:
        _IN_FLOAT16.turn_on()


@wraps(f"{_MLA}._compute_prefill_context", when=_IN_FLOAT16)
def read_in_float16(original: Function, attention: Any, q_nope: Any, q_pe: Any, *rest: Any) -> Any:
    with _IN_A_CONTEXT.holding(True):
        return original(attention, q_nope.half(), q_pe.half(), *rest)


@wraps("torch_npu:npu_fused_infer_attention_score", when=_IN_FLOAT16)
def attend_in_bfloat16(original: Function, *args: Any, **call: Any) -> Any:
    if not _IN_A_CONTEXT.value:
        return original(*args, **call)
    call.update(
        {name: call[name].bfloat16() for name in ("query_rope", "key_rope") if name in call}
    )
    return original(*(each.bfloat16() for each in args), **call)
