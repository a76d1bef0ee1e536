"""The next stage then finds zeros in its buffer, which these models do not read."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm_ascend.worker.model_runner_v1:NPUModelRunner.load_model")
def watch_the_handover(original: Function, runner: Any) -> None:
    from vllm.distributed import get_pp_group

    original(runner)
    if not get_pp_group().is_last_rank:
        runner.get_model().register_forward_hook(_leave_out_none)


def _leave_out_none(model: Any, inputs: Any, handed: Any) -> None:
    if handed.tensors.get("residual", ...) is None:
        del handed.tensors["residual"]
