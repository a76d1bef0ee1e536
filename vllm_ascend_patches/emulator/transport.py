"""Moves data between the ranks of a group over gloo, once they agree on what they are doing."""

from __future__ import annotations

import ctypes
import json
import os
import time
import uuid
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple

import torch
import torch.distributed as dist

from vllm_ascend_patches.emulator import collectives, deadlock, launch, meter
from vllm_ascend_patches.emulator.collectives import CollectiveDeadlock, CollectiveMismatch

_POLL_SECONDS = 0.5
# A message costs far more than its bytes. So in a large group, short ones go through the first
# rank: that takes 2 N messages instead of N x N.
_FEW_RANKS, _SHORT_BYTES = 4, 1 << 15


class Call(NamedTuple):
    """One rank's side of a collective."""

    name: str
    dtype: str
    shape: Sequence[int]
    # Elements to and from each rank.
    sends: Sequence[int]
    expects: Sequence[int]

    def __str__(self) -> str:
        return f"{self.name} of {self.dtype}{list(self.shape)}" if self.dtype else self.name


class Channel:
    """A group's gloo back end. All its ranks construct this together."""

    def __init__(self, gloo: Any, on_device: bool) -> None:
        self.gloo = gloo
        self.on_device = on_device
        self.rank: int = gloo.rank()
        self.size: int = gloo.size()
        self._entered = 0
        self._longest = 0  # of all messages of the current collective, in elements
        self._work: Any
        own = (uuid.uuid4().hex, deadlock.own_address(), meter.global_rank(), os.getpid())
        names, self._addresses, ranks, pids = zip(*self._tell_all(own, self._wait))
        self.name: str = names[0]
        # Without global ranks this is the world itself, or a group of vLLM's engine cores.
        self.ranks: tuple[int, ...] = tuple(range(self.size)) if None in ranks else ranks
        self._labels = [f"rank {rank} (pid {pid})" for rank, pid in zip(self.ranks, pids)]

    def __str__(self) -> str:
        return f"the {'device' if self.on_device else 'CPU'} group {list(self.ranks)}"

    def meet(self, call: Call) -> None:
        """Wait until every rank has entered a collective, and check that it is this one."""
        operator = collectives.fused_operator()
        if operator:
            call = call._replace(name=f"{operator} ({call.name})")
        self._entered += 1
        told = self._tell_all(call, partial(self._wait_watchfully, call))
        calls = [Call(*fields) for fields in told]
        self._check(calls)
        self._longest = max(max(each.sends) for each in calls)

    def exchange(self, outgoing: Sequence[torch.Tensor], incoming: Sequence[torch.Tensor]) -> None:
        """Send one tensor to each rank, and fill one from each."""
        sizes, width = [each.nbytes for each in incoming], self._longest * outgoing[0].itemsize
        if self.size > _FEW_RANKS and 0 < width <= _SHORT_BYTES:
            rows = _room(self.size, width)
            for row, tensor in zip(rows, outgoing):
                row[: tensor.nbytes] = _as_bytes(tensor)
            parts = [row[:size] for row, size in zip(self._swap(rows, self._wait), sizes)]
        else:
            received, sent = _room(sum(sizes)), torch.cat(list(map(_as_bytes, outgoing)))
            self._start(received, sent, sizes, [tensor.nbytes for tensor in outgoing])
            self._wait()
            parts = list(received.split_with_sizes(sizes))
        for tensor, part in zip(incoming, parts):
            if part.numel():
                tensor.detach().copy_(part.view(tensor.dtype).view(tensor.shape))

    def _start(self, out: torch.Tensor, data: torch.Tensor, *split_sizes: list[int]) -> None:
        # Kept, or gloo's thread could be the one to free the tensors while Python shuts down.
        self._work = self.gloo.alltoall_base(out, data, *split_sizes, dist.AllToAllOptions())

    def _swap(self, rows: torch.Tensor, wait: Callable[[], None]) -> torch.Tensor:
        """Each rank gets one row, and the result has a row from each."""
        result = _room(*rows.shape)
        if self.size <= _FEW_RANKS:
            self._start(result, rows, [], [])
        else:
            by_sender = [_room(self.size, *rows.shape)] if self.rank == 0 else []
            self._work = self.gloo.gather([list(each) for each in by_sender], [rows])
            wait()
            by_receiver = [list(each.transpose(0, 1).contiguous()) for each in by_sender]
            self._work = self.gloo.scatter([result], by_receiver)
        wait()
        return result

    def _tell_all(self, value: object, wait: Callable[[], None]) -> list[Any]:
        """Swap a short JSON text with every rank."""
        width = 256 + 32 * self.size
        text = bytearray(json.dumps(value).encode().ljust(width) * self.size)
        rows = torch.frombuffer(text, dtype=torch.uint8).view(self.size, width)
        return _decoded(self._swap(rows, wait))

    def _wait(self) -> None:
        self._work.wait()

    def _completes_soon(self) -> bool:
        try:
            self._work.wait(timedelta(seconds=_POLL_SECONDS))
        except RuntimeError:
            if not self._work.is_completed():
                return False
            self._work.wait()  # Raises again, unless it completed just after the time-out.
        return True

    def _wait_watchfully(self, call: Call) -> None:
        if self._completes_soon():
            return
        limit = launch.collective_timeout()
        deadline = time.monotonic() + limit
        deadlock.post(
            deadlock.Notice(
                description=f"{self._labels[self.rank]} waits in {call} on {self}",
                group=self.name,
                members=dict(zip(self._addresses, self._labels)),
                entered={each.name: each._entered for each in collectives.channels.values()},
            )
        )
        while not self._completes_soon():
            notices = deadlock.survey()
            if deadlock.has_cycle(notices):
                raise self._give_up("Ranks wait for each other:", deadlock.describe(notices))
            if time.monotonic() > deadline:
                headline = f"Ranks did not meet within {limit:g} s ({launch.TIMEOUT_VARIABLE}):"
                raise self._give_up(headline, deadlock.describe(notices))
        deadlock.withdraw()

    def _give_up(self, headline: str, lines: Sequence[str]) -> Exception:
        error = collectives.reported(CollectiveDeadlock("\n  ".join([headline, *lines])))
        # gloo's destructor would wait for the abandoned exchange, and so block this process's exit.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))
        # Give the others time to read the notice, or they would see only a closed connection.
        time.sleep(4 * _POLL_SECONDS)
        return error

    def _check(self, calls: Sequence[Call]) -> None:
        """Every rank sees all the calls, so all raise the same error."""
        for i, sender in enumerate(calls):
            for j, receiver in enumerate(calls):
                if (sender.name, sender.dtype) != (receiver.name, receiver.dtype):
                    reason = ""
                elif sender.sends[j] != receiver.expects[i]:
                    reason = (
                        f"\n  the first sends {sender.sends[j]} elements, "
                        f"the second expects {receiver.expects[i]}"
                    )
                else:
                    continue
                raise collectives.reported(
                    CollectiveMismatch(
                        f"Ranks of {self} entered different collectives:\n"
                        f"  {self._labels[i]} entered {sender}\n"
                        f"  {self._labels[j]} entered {receiver}{reason}"
                    )
                )


def _room(*shape: int) -> torch.Tensor:
    with torch.inference_mode(False):  # gloo's thread writes here, and is not in that mode
        return torch.empty(shape, dtype=torch.uint8, device="cpu")


def _as_bytes(tensor: torch.Tensor) -> torch.Tensor:
    # A copy has unit stride even where it has one element, which the change of dtype needs.
    flat = tensor.detach().reshape(-1).clone(memory_format=torch.contiguous_format)
    return flat.view(torch.uint8)


def _decoded(texts: torch.Tensor) -> list[Any]:
    width = texts.shape[1]
    data = ctypes.string_at(texts.data_ptr(), texts.numel())
    return [json.loads(data[start : start + width]) for start in range(0, len(data), width)]
