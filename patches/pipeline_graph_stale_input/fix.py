"""The profile run makes the buffers, and every capture uses their start."""

from functools import partial
from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model")
def watch_the_handover(original: Function, runner: Any) -> None:
    from vllm.distributed import get_pp_group

    original(runner)
    if runner.use_aclgraph and not get_pp_group().is_first_rank:
        # First, as dp-token-exchange takes more of the same buffers.
        hook = partial(_copy_to_buffers, runner)
        runner.model.register_forward_pre_hook(hook, with_kwargs=True, prepend=True)


def _copy_to_buffers(runner: Any, model: Any, args: Any, inputs: dict[str, Any]) -> Any:
    received = inputs["intermediate_tensors"]
    buffers = runner.intermediate_tensors[: len(received["hidden_states"])]
    for name, tensor in received.items():
        if tensor is not None:
            buffers[name].copy_(tensor)
    return args, {**inputs, "intermediate_tensors": buffers}
