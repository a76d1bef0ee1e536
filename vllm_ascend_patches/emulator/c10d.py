"""Strict kernels for torch's collective operators, on device and CPU groups alike.

They sit in the dispatcher, where `torch.distributed`, the functional collectives of traced code
and a graph replay all arrive. Each takes its operator's arguments, and is complete on return.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from vllm_ascend_patches.emulator import collectives
from vllm_ascend_patches.emulator.transport import Call, Channel

Tensors = Sequence[Tensor]

_LIBRARY = torch.library.Library("c10d", "IMPL")
_work_from_future = vars(torch._C._distributed_c10d)["_create_work_from_future"]


def install() -> None:
    for name, kernel in _KERNELS.items():
        _LIBRARY.impl(name, _as_operator(name, kernel), "BackendSelect")
    for name in ("send", "recv_"):
        _LIBRARY.impl(name, _point_to_point(name), "BackendSelect")


def _as_operator(name: str, kernel: Callable[..., None]) -> Callable[..., Any]:
    returns_outputs = len(getattr(torch.ops.c10d, name).default._schema.returns) == 2

    def run(*args: Any, **_: Any) -> Any:
        kernel(*args)
        done: torch.futures.Future[None] = torch.futures.Future()
        done.set_result(None)
        work = _work_from_future(done).boxed()
        return (args[0], work) if returns_outputs else work

    return run


def _point_to_point(name: str) -> Callable[..., Any]:
    """These stay asynchronous, so they are only counted."""

    def run(tensors: Tensors, group: Any, *rest: Any) -> Any:
        sent = sum(tensor.nbytes for tensor in tensors) if name == "send" else 0
        collectives.count(name.rstrip("_"), _channel(group), sent)
        return _gloo_kernel(name, tensors, group, *rest)

    return run


def _gloo_kernel(name: str, *args: Any, **kwargs: Any) -> Any:
    return getattr(torch.ops.c10d, name).default._op_dk(torch._C.DispatchKey.CPU, *args, **kwargs)


def _channel(group: Any) -> Channel:
    return collectives.channels[dist.ProcessGroup.unbox(group)]


def _enter(name: str, group: Any, data: Tensor, outgoing: Tensors, incoming: Tensors) -> None:
    """Check and count a collective whose input is `data`."""
    channel = _channel(group)
    if not len(outgoing) == len(incoming) == channel.size:
        raise ValueError(f"{name} needs one tensor for each of {channel.size} ranks")
    if any(tensor.dtype != data.dtype for tensor in (*outgoing, *incoming)):
        raise TypeError(f"{name} needs tensors of one dtype")
    sends, expects = ([tensor.numel() for tensor in side] for side in (outgoing, incoming))
    channel.meet(Call(name, str(data.dtype).removeprefix("torch."), data.shape, sends, expects))
    collectives.count(name, channel, data.nbytes if any(sends) else 0)


def _move(name: str, group: Any, data: Tensor, outgoing: Tensors, incoming: Tensors) -> None:
    _enter(name, group, data, outgoing, incoming)
    _channel(group).exchange(outgoing, incoming)


def _reduced(tensor: Tensor, group: Any, op: Any) -> Tensor:
    # Left to gloo, because Python cannot look inside the boxed reduction.
    result = tensor.detach().clone(memory_format=torch.contiguous_format)
    _, work = _gloo_kernel("allreduce_", [result], group, op, None, timeout=-1)
    dist.Work.unbox(work).wait()
    return result


def _for_all(tensor: Tensor, group: Any) -> list[Tensor]:
    return [tensor] * _channel(group).size


def _for_one(tensor: Tensor, group: Any, rank: int | None) -> list[Tensor]:
    nothing = tensor.new_empty(0)
    return [tensor if peer == rank else nothing for peer in range(_channel(group).size)]


def _parts(tensor: Tensor, group: Any, rows: Sequence[int] = ()) -> Tensors:
    """Views of each rank's share: that many rows, or else an equal number of elements."""
    if not tensor.is_contiguous():
        raise ValueError("Tensors must be contiguous")
    if rows:
        return tensor.detach().split_with_sizes(rows)
    size = _channel(group).size
    if tensor.numel() % size:
        raise ValueError(f"A tensor of shape {list(tensor.shape)} has no {size} equal parts")
    return tensor.detach().view(size, tensor.numel() // size).unbind()


def _joined(tensors: Tensors) -> Tensor:
    return torch.cat([tensor.reshape(-1) for tensor in tensors])


def _all_reduce(tensors: Tensors, group: Any, op: Any, *_: Any) -> None:
    for tensor in tensors:
        _enter("all_reduce", group, tensor, _for_all(tensor, group), _for_all(tensor, group))
        tensor.detach().copy_(_reduced(tensor, group, op))


def _reduce(tensors: Tensors, group: Any, op: Any, root: int, *_: Any) -> None:
    (tensor,) = tensors
    is_root = _channel(group).rank == root
    incoming = _for_all(tensor, group) if is_root else _for_one(tensor, group, None)
    _enter("reduce", group, tensor, _for_one(tensor, group, root), incoming)
    result = _reduced(tensor, group, op)
    if is_root:
        tensor.detach().copy_(result)


def _reduce_parts(output: Tensor, whole: Tensor, parts: Tensors, group: Any, op: Any) -> None:
    _enter("reduce_scatter", group, whole, parts, _for_all(output, group))
    shares = _reduced(whole, group, op).view(-1).split_with_sizes([p.numel() for p in parts])
    output.detach().copy_(shares[_channel(group).rank].view(output.shape))


def _reduce_scatter(
    outputs: Tensors, inputs: Sequence[Tensors], group: Any, op: Any, *_: Any
) -> None:
    _reduce_parts(outputs[0], _joined(inputs[0]), inputs[0], group, op)


def _reduce_scatter_tensor(output: Tensor, whole: Tensor, group: Any, op: Any, *_: Any) -> None:
    _reduce_parts(output, whole, _parts(whole.contiguous(), group), group, op)


def _all_gather(outputs: Sequence[Tensors], inputs: Tensors, group: Any, *_: Any) -> None:
    _move("all_gather", group, inputs[0], _for_all(inputs[0], group), outputs[0])


def _all_gather_tensor(output: Tensor, part: Tensor, group: Any, *_: Any) -> None:
    _move("all_gather", group, part, _for_all(part, group), _parts(output, group))


def _all_to_all(outputs: Tensors, inputs: Tensors, group: Any, *_: Any) -> None:
    _move("all_to_all", group, _joined(inputs), inputs, outputs)


def _all_to_all_single(
    output: Tensor, data: Tensor, group: Any, rows_out: list[int], rows_in: list[int], *_: Any
) -> None:
    _move("all_to_all", group, data, _parts(data, group, rows_in), _parts(output, group, rows_out))


def _broadcast(tensors: Tensors, group: Any, root: int, *_: Any) -> None:
    (tensor,) = tensors
    is_root = _channel(group).rank == root
    outgoing = _for_all(tensor, group) if is_root else _for_one(tensor, group, None)
    _move("broadcast", group, tensor, outgoing, _for_one(tensor, group, root))


def _gather(outputs: Sequence[Tensors], inputs: Tensors, group: Any, root: int, *_: Any) -> None:
    (tensor,) = inputs
    incoming = outputs[0] if _channel(group).rank == root else _for_one(tensor, group, None)
    _move("gather", group, tensor, _for_one(tensor, group, root), incoming)


def _scatter(outputs: Tensors, inputs: Sequence[Tensors], group: Any, root: int, *_: Any) -> None:
    (tensor,) = outputs
    outgoing = inputs[0] if _channel(group).rank == root else _for_one(tensor, group, None)
    _move("scatter", group, _joined(outgoing), outgoing, _for_one(tensor, group, root))


def _barrier(_tensor: Tensor, group: Any, *_: Any) -> None:
    channel = _channel(group)
    channel.meet(Call("barrier", "", (), [0] * channel.size, [0] * channel.size))
    collectives.count("barrier", channel, 0)


def _coalesced(kernel: Callable[..., None]) -> Callable[..., None]:
    def run(outputs: Tensors, inputs: Tensors, *rest: Any) -> None:
        for output, data in zip(outputs, inputs):
            kernel(output, data, *rest)

    return run


_KERNELS: dict[str, Callable[..., None]] = {
    "allreduce_": _all_reduce,
    "allreduce_coalesced_": _all_reduce,
    "reduce_": _reduce,
    "reduce_scatter_": _reduce_scatter,
    "_reduce_scatter_base_": _reduce_scatter_tensor,
    "reduce_scatter_tensor_coalesced_": _coalesced(_reduce_scatter_tensor),
    "allgather_": _all_gather,
    "_allgather_base_": _all_gather_tensor,
    "allgather_into_tensor_coalesced_": _coalesced(_all_gather_tensor),
    "alltoall_": _all_to_all,
    "alltoall_base_": _all_to_all_single,
    "broadcast_": _broadcast,
    "gather_": _gather,
    "scatter_": _scatter,
    "barrier": _barrier,
}
