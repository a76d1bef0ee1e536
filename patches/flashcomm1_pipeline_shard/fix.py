"""Upstream: under FlashComm1, a later stage's dummy run gets up to TP times too many rows.
Right: it gets its rank's share of the tokens, rounded up, as in a real step.
Fix: make the stage's input buffers that long at their longest, and cut them to each run's share.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_IN_A_LATER_STAGE = Switch()


@after("runner.load_model")
def make_the_buffers(runner: Any) -> None:
    from vllm.distributed import get_pp_group
    from vllm_ascend.utils import enable_sp

    if not get_pp_group().is_first_rank and enable_sp(runner.vllm_config):
        runner.intermediate_tensors = runner.get_model().make_empty_intermediate_tensors(
            batch_size=_share(runner, runner.max_num_tokens),
            dtype=runner.dtype,
            device=runner.device,
        )
        _IN_A_LATER_STAGE.turn_on()


@wraps("runner._generate_dummy_run_hidden_states", releases="<0.18", when=_IN_A_LATER_STAGE)
def cut_to_the_share(
    original: Function, runner: Any, ids: Any, positions: Any, tokens: int, inputs: Any, *rest: Any
) -> Any:
    return original(runner, ids, positions, tokens, inputs[: _share(runner, tokens)], *rest)


@wraps("runner.sync_and_slice_intermediate_tensors", releases=">=0.18", when=_IN_A_LATER_STAGE)
def copy_only_the_share(original: Function, runner: Any, tokens: int, *rest: Any) -> Any:
    """Here it is a real step that takes all of its tokens."""
    return original(runner, _share(runner, tokens), *rest)


def _share(runner: Any, tokens: int) -> int:
    return -(-tokens // int(runner.parallel_config.tensor_parallel_size))
