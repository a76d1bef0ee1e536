"""Upstream: a full graph keeps its output as a tensor, a list or a tuple, and rejects all else.
Right: a pipeline stage before the last puts out named tensors.
Fix: keep each of those in the same way.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm_ascend.utils:weak_ref_tensors")
def keep_named_tensors(original: Function, tensors: Any) -> Any:
    from vllm.sequence import IntermediateTensors

    if not isinstance(tensors, IntermediateTensors):
        return original(tensors)
    names, values = zip(*tensors.items())
    return IntermediateTensors(dict(zip(names, original(values))))
