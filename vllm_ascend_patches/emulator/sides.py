"""Which of a call's tensors may be on the host, and where its result is."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any, Callable

import torch
from torch import Tensor
from torch._ops import OpOverload

from vllm_ascend_patches.emulator import collectives
from vllm_ascend_patches.emulator.memory import DEVICE, HOST, UNKNOWN, Side, side_of

DEVICE_NAMESPACES = ("npu", "atb", "_C", "_C_ascend")

# ATB's attention reads these on the host. Its cache load does not.
_LENGTHS = ("seq_len", "seqlen", "context_lens")
# These copy between the sides, or take only a shape or a type from their other arguments.
_FOLLOW_THE_FIRST = (
    "copy copy_ _foreach_copy_ to _to_copy type_as set_ set_data _has_compatible_shallow_copy_type "
    "expand_as view_as reshape_as resize_as_ is_same_size is_set_to result_type tensor_split"
)
_INDEXING = "index _unsafe_index index_put index_put_ _index_put_impl_"

Rule = Callable[[OpOverload, Any, Any, Sequence[Tensor]], Side]

# The device that this process has selected. Only from then on is each new tensor's side followed,
# so only then is anything refused.
selected: torch.device | None = None


class WrongDeviceError(RuntimeError):
    """A tensor is on the host where torch_npu needs it on the device, or the other way round."""


def refuse(call: object, problem: str) -> None:
    if selected is not None:
        raise WrongDeviceError(f"{call}: {problem}")


def tensors_in(value: Any) -> list[Tensor]:
    """Not torch's tree_leaves, which takes longer than most operators on a tiny model."""
    if isinstance(value, Tensor):
        return [value]
    found: list[Tensor] = []
    if isinstance(value, (list, tuple, dict)):
        for each in value.values() if isinstance(value, dict) else value:
            if isinstance(each, Tensor):
                found.append(each)
            elif isinstance(each, (list, tuple, dict)):
                found += tensors_in(each)
    return found


@cache
def rule_for(op: OpOverload) -> Rule:
    """A rule takes a call and its tensors. It refuses the call, or gives the side of the result."""
    if op.namespace in DEVICE_NAMESPACES:
        return _device_operator
    if op.namespace == "c10d":
        return _collective
    if op.overloadpacket.__name__ in _FOLLOW_THE_FIRST.split():
        return _like_the_first
    return _indexing if op.overloadpacket.__name__ in _INDEXING.split() else _all_together


def _all_together(op: OpOverload, args: Any, kwargs: Any, tensors: Sequence[Tensor]) -> Side:
    """A host tensor without dimensions is a number, and goes with either side."""
    sides = [side_of(each) for each in tensors]
    if HOST not in sides:
        return DEVICE if DEVICE in sides else UNKNOWN
    arrays = [each for each, side in zip(tensors, sides) if side is HOST and each.dim()]
    if DEVICE in sides:
        if arrays:
            refuse(op, f"{_shown(arrays[0])} is on the host, and another argument on the device")
        return DEVICE
    return HOST if arrays or UNKNOWN not in sides else UNKNOWN


def _like_the_first(op: OpOverload, args: Any, kwargs: Any, tensors: Sequence[Tensor]) -> Side:
    return side_of(tensors[0]) if tensors else UNKNOWN


def _indexing(op: OpOverload, args: Any, kwargs: Any, tensors: Sequence[Tensor]) -> Side:
    """torch moves the host's indices to the device, and the device's only for an assignment."""
    indexed, indices, *rest = args
    if not rest and side_of(indexed) is HOST and DEVICE in map(side_of, tensors_in(indices)):
        refuse(op, f"{_shown(indexed)} is on the host, and its index on the device")
    return _all_together(op, args, kwargs, [indexed, *tensors_in(rest)])


def _device_operator(op: OpOverload, args: Any, kwargs: Any, tensors: Sequence[Tensor]) -> Side:
    if HOST in map(side_of, tensors):
        names = (argument.name for argument in op._schema.arguments)
        for name, value in (*zip(names, args), *kwargs.items()):
            may_be_on_host = name in _LENGTHS and "cache_load" not in op.name()
            filled = [each for each in tensors_in(value) if each.numel()]  # the others mean "none"
            if not may_be_on_host and HOST in map(side_of, filled):
                refuse(op, f"{name} is on the host")
    return DEVICE


def _collective(op: OpOverload, args: Any, kwargs: Any, tensors: Sequence[Tensor]) -> Side:
    """HCCL takes the device's tensors, and gloo the host's."""
    group = next(each for each in args if isinstance(each, torch.ScriptObject))
    channel = collectives.channels[torch.distributed.ProcessGroup.unbox(group)]
    wrong = HOST if channel.on_device else DEVICE
    for tensor in tensors:
        if side_of(tensor) is wrong:
            refuse(op, f"{_shown(tensor)} is on the {wrong.value}, but is sent over {channel}")
    return UNKNOWN


def _shown(tensor: Tensor) -> str:
    return f"{str(tensor.dtype).removeprefix('torch.')}{list(tensor.shape)}"
