"""Upstream: A2 takes MC2 up to A3's limit on tokens, and with any number of experts per rank.
Right: A2's manual allows 256 tokens per rank, and 24 experts unless MC2 is hierarchical.
Fix: lower MC2's capacity. A step over it takes all-gather.
"""

import os
from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import State

_ON_A2 = Switch()
_CAPACITY = State[int](__name__, "capacity")  # on the module that holds upstream's own


@after("runner.load_model", releases="<0.12")
def lower_the_runners_capacity(runner: Any) -> None:
    from vllm_ascend.utils import get_ascend_soc_version

    if get_ascend_soc_version().name == "A2":
        runner.mc2_tokens_capacity = min(runner.mc2_tokens_capacity, _capacity_on_a2(runner))


@after("runner.load_model", releases="==0.11.0")
def notice_no_capacity(runner: Any) -> None:
    from vllm_ascend.utils import get_ascend_soc_version

    if get_ascend_soc_version().name == "A2" and not _capacity_on_a2(runner):
        _ON_A2.turn_on()


@wraps("runner._select_moe_comm_method", releases="==0.11.0", when=_ON_A2)
def fit_no_step_without_capacity(
    original: Function, runner: Any, num_tokens: int, with_prefill: bool
) -> Any:
    """See `fit_no_empty_step`."""
    return original(runner, max(num_tokens, 1), with_prefill)


@after("runner.load_model", releases=">=0.13")
def note_capacity_of_an_a2(runner: Any) -> None:
    from vllm_ascend import ascend_forward_context
    from vllm_ascend.utils import get_ascend_device_type

    if get_ascend_device_type().name == "A2":
        _CAPACITY.set(ascend_forward_context, _capacity_on_a2(runner))
        _ON_A2.turn_on()


@after("runner.load_model", releases="==0.12.0")
def note_capacity(runner: Any) -> None:
    from vllm_ascend import ascend_forward_context
    from vllm_ascend.utils import get_ascend_device_type

    if get_ascend_device_type().name == "_910B":
        _CAPACITY.set(ascend_forward_context, _capacity_on_a2(runner))
        _ON_A2.turn_on()


@wraps("vllm_ascend.ascend_forward_context:get_mc2_tokens_capacity", releases=">=0.12", when=_ON_A2)
def lower_capacity(original: Function) -> Any:
    from vllm_ascend import ascend_forward_context

    return min(original(), _CAPACITY.get(ascend_forward_context))  # type: ignore[type-var]


@wraps("runner._select_moe_comm_method", releases="==0.12.0", when=_ON_A2)
def fit_no_empty_step(original: Function, runner: Any, num_tokens: int) -> Any:
    """The profile run tries MC2 at its capacity, if that fits, and cannot run on no tokens."""
    return original(runner, max(num_tokens, 1))


@wraps("vllm_ascend.ascend_forward_context:select_moe_comm_method", releases=">=0.13", when=_ON_A2)
def select_for_some_tokens(original: Function, num_tokens: int, *args: Any, **kwargs: Any) -> Any:
    return original(max(num_tokens, 1), *args, **kwargs)


def _capacity_on_a2(runner: Any) -> int:
    layers = [each for each in runner.get_model().modules() if hasattr(each, "local_num_experts")]
    switches = map(os.environ.get, ("HCCL_INTRA_PCIE_ENABLE", "HCCL_INTRA_ROCE_ENABLE"))
    is_hierarchical = tuple(switches) == ("1", "0")
    if any(layer.local_num_experts > 24 for layer in layers) and not is_hierarchical:
        return 0
    return 256 * int(runner.parallel_config.tensor_parallel_size)
