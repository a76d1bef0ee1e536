"""Upstream: a later pipeline stage hands its model the received tensors as they are.
Right: a graph reads the runner's buffers, on which it was captured.
Fix: copy what the stage receives into those buffers.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import State

_IN_A_LATER_STAGE = Switch()
_RUNNER = State[Any](__name__, "runner")  # on its model


@after("runner.load_model")
def notice_later_stage(runner: Any) -> None:
    from vllm.distributed import get_pp_group

    if runner.use_aclgraph and not get_pp_group().is_first_rank:
        _RUNNER.set(runner.model, runner)
        _IN_A_LATER_STAGE.turn_on(runner.model)


# Not a forward hook, which a model that is compiled as a whole would skip.
@wraps("model:__call__", when=_IN_A_LATER_STAGE)
def copy_into_buffers(original: Function, model: Any, *args: Any, **inputs: Any) -> Any:
    if runner := _RUNNER.get(model):
        received = inputs["intermediate_tensors"]
        buffers = runner.intermediate_tensors[: len(received["hidden_states"])]
        for name, tensor in received.items():
            if tensor is not None:
                buffers[name].copy_(tensor)
        inputs["intermediate_tensors"] = buffers
    return original(model, *args, **inputs)
