"""The profile run makes the buffers, and every capture uses their start."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model")
def watch_the_handover(original: Function, runner: Any) -> None:
    from vllm.distributed import get_pp_group

    original(runner)
    if runner.use_aclgraph and not get_pp_group().is_first_rank:
        # Not a forward hook, which a model that is compiled as a whole would skip.
        call = type(runner.model).__call__
        type(runner.model).__call__ = lambda model, **inputs: call(model, **_copy(runner, inputs))


def _copy(runner: Any, inputs: dict[str, Any]) -> dict[str, Any]:
    received = inputs["intermediate_tensors"]
    buffers = runner.intermediate_tensors[: len(received["hidden_states"])]
    for name, tensor in received.items():
        if tensor is not None:
            buffers[name].copy_(tensor)
    return {**inputs, "intermediate_tensors": buffers}
