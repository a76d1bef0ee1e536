"""ACL graphs: a capture lists the operators and their tensors, and a replay runs that list."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch._ops import OpOverload
from torch.utils._pytree import tree_map_only

from vllm_ascend_patches.emulator import memory, meter, observer
from vllm_ascend_patches.emulator.gaps import NotEmulated
from vllm_ascend_patches.emulator.sides import tensors_in


class _Step(NamedTuple):
    op: Callable[..., Any]  # an operator, or a Triton kernel
    args: Any
    kwargs: Any
    # The memory that the capture allocated, by position among the operator's result tensors.
    outputs: dict[int, Tensor]


class NPUGraph:
    def __init__(self) -> None:
        self._steps: list[_Step | _Wait] | None = None

    def replay(self) -> None:
        if self._steps is None:
            raise RuntimeError("This graph has not been captured")
        if _waiting:
            raise RuntimeError("An earlier replay still waits for an event, so a device would hang")
        meter.emit(meter.Event("replay", "graph"))
        _run(self._steps, start=0)


class ExternalEvent:
    """A graph waits for it, so that the host can update a task after it has launched the replay."""

    def __init__(self) -> None:
        self.is_set = False

    def wait(self, stream: object = None) -> None:
        _capture.append(_Wait(self))

    def reset(self, stream: object = None) -> None:
        if _capture[-1:] != [_Wait(self)]:
            raise NotEmulated("resetting an event is emulated only right after its wait")

    def record(self, stream: object = None) -> None:
        self.is_set = True
        if _waiting:
            _run(*_waiting.pop())


class _Wait(NamedTuple):
    event: ExternalEvent


class _TaskGroup(NamedTuple):
    steps: list[_Step | _Wait]
    places: slice


_capture: list[_Step | _Wait] = []  # the newest
_waiting: list[tuple[list[_Step | _Wait], int]] = []  # a replay's steps, and where it stands
_group_starts: list[int] = []
_update = ExitStack()


def _run(steps: list[_Step | _Wait], start: int) -> None:
    """To the end, or to an event that the host has yet to record."""
    with torch.inference_mode():
        for place, step in enumerate(steps[start:], start):
            if isinstance(step, _Step):
                results = tensors_in(step.op(*step.args, **step.kwargs))
                for position, output in step.outputs.items():
                    output.copy_(results[position])
            elif step.event.is_set:
                step.event.is_set = False
            else:
                _waiting.append((steps, place))
                return


def graph_task_group_begin(stream: object) -> None:
    _group_starts.append(len(_capture))


def graph_task_group_end(stream: object) -> _TaskGroup:
    return _TaskGroup(_capture, slice(_group_starts.pop(), len(_capture)))


def graph_task_update_begin(stream: object, handle: _TaskGroup) -> None:
    """The operators until the update's end replace the group's. As in a capture, they also run."""
    _update.enter_context(_updating(handle))


def graph_task_update_end(stream: object) -> None:
    _update.close()


@contextmanager
def _updating(group: _TaskGroup) -> Iterator[None]:
    steps: list[_Step | _Wait] = []
    with _recording(steps):
        yield
    if [step[0] for step in steps] != [step[0] for step in group.steps[group.places]]:
        raise RuntimeError("An update must repeat the operators of its task group")
    group.steps[group.places] = steps


@contextmanager
def graph(npu_graph: NPUGraph, pool: object = None, stream: object = None) -> Iterator[None]:
    global _capture  # noqa: PLW0603
    steps = _capture = []
    meter.emit(meter.Event("capture", "graph"))
    with _recording(steps):
        yield
    npu_graph._steps = steps


def _recording(steps: list[_Step | _Wait]) -> AbstractContextManager[None]:
    def record(op: Callable[..., Any], args: Any, kwargs: Any, result: Any) -> None:
        inputs = tensors_in((args, kwargs))
        outputs = {
            position: _pinned(output)
            for position, output in enumerate(tensors_in(result))
            if not any(memory.share_storage(output, each) for each in inputs)
        }
        if outputs or _has_effects(op):
            pin = Tensor.detach if op is torch.ops.aten.copy_.default else _pinned
            args, kwargs = tree_map_only(Tensor, pin, (args, kwargs))
            steps.append(_Step(op, args, kwargs, outputs))

    return observer.capturing(record)


def _pinned(tensor: Tensor) -> Tensor:
    """The present address and shape, whatever happens to the Python object later."""
    # Any operator but a copy reads a host tensor when it is launched, like a Python number.
    return tensor.detach().clone() if memory.is_on_host(tensor) else tensor.detach()


def _has_effects(op: Callable[..., Any]) -> bool:
    # Collectives and some device operators write to arguments without saying so in the schema.
    if not isinstance(op, OpOverload) or op.namespace != "aten":
        return True
    return bool(op._schema.is_mutable) and torch.Tag.inplace_view not in op.tags
