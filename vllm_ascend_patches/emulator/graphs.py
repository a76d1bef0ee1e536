"""ACL graphs: a capture lists the operators and their tensors, and a replay runs that list."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch._ops import OpOverload
from torch.utils._pytree import tree_map_only

from vllm_ascend_patches.emulator import memory, meter, observer
from vllm_ascend_patches.emulator.sides import tensors_in


class _Step(NamedTuple):
    op: OpOverload
    args: Any
    kwargs: Any
    # The memory that the capture allocated, by position among the operator's result tensors.
    outputs: dict[int, Tensor]


class NPUGraph:
    def __init__(self) -> None:
        self._steps: list[_Step] | None = None

    def replay(self) -> None:
        if self._steps is None:
            raise RuntimeError("This graph has not been captured")
        meter.emit(meter.Event("replay", "graph"))
        with torch.inference_mode():
            for op, args, kwargs, outputs in self._steps:
                results = tensors_in(op(*args, **kwargs))
                for position, output in outputs.items():
                    output.copy_(results[position])


@contextmanager
def graph(npu_graph: NPUGraph, pool: object = None, stream: object = None) -> Iterator[None]:
    steps: list[_Step] = []

    def record(op: OpOverload, args: Any, kwargs: Any, result: Any) -> None:
        inputs = tensors_in((args, kwargs))
        outputs = {
            position: _pinned(output)
            for position, output in enumerate(tensors_in(result))
            if not any(memory.share_storage(output, each) for each in inputs)
        }
        if outputs or _has_effects(op):
            pin = Tensor.detach if op.overloadpacket is torch.ops.aten.copy_ else _pinned
            args, kwargs = tree_map_only(Tensor, pin, (args, kwargs))
            steps.append(_Step(op, args, kwargs, outputs))

    meter.emit(meter.Event("capture", "graph"))
    with observer.capturing(record):
        yield
    npu_graph._steps = steps


def _pinned(tensor: Tensor) -> Tensor:
    """The present address and shape, whatever happens to the Python object later."""
    # Any operator but a copy reads a host tensor when it is launched, like a Python number.
    return tensor.detach().clone() if memory.is_on_host(tensor) else tensor.detach()


def _has_effects(op: OpOverload) -> bool:
    # Collectives and some device operators write to arguments without saying so in the schema.
    if op.namespace != "aten":
        return True
    return bool(op._schema.is_mutable) and torch.Tag.inplace_view not in op.tags
