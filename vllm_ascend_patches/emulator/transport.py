"""Moves data between the ranks of a group over gloo, once they agree on what they are doing."""

from __future__ import annotations

import ctypes
import json
import os
import time
import uuid
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

import torch
import torch.distributed as dist

from vllm_ascend_patches.emulator import collectives, deadlock, launch, meter
from vllm_ascend_patches.emulator.collectives import CollectiveDeadlock, CollectiveMismatch

_POLL_SECONDS = 0.5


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
        self._work: Any
        own = (uuid.uuid4().hex, deadlock.own_address(), meter.global_rank(), os.getpid())
        texts = self._post_to_all(own)
        self._work.wait()
        names, self._addresses, ranks, pids = zip(*_decoded(texts))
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
        texts = self._post_to_all(call)
        if not self._completes_soon():
            self._wait_watchfully(call)
        self._check([Call(*fields) for fields in _decoded(texts)])

    def exchange(self, outgoing: Sequence[torch.Tensor], incoming: Sequence[torch.Tensor]) -> None:
        """Send one tensor to each rank, and fill one from each."""
        sizes = [tensor.nbytes for tensor in incoming]
        received = torch.empty(sum(sizes), dtype=torch.uint8, device="cpu")
        sent = torch.cat([_as_bytes(tensor) for tensor in outgoing])
        self._start(received, sent, sizes, [tensor.nbytes for tensor in outgoing])
        self._work.wait()
        for tensor, part in zip(incoming, received.split_with_sizes(sizes)):
            if part.numel():
                tensor.detach().copy_(part.view(tensor.dtype).view(tensor.shape))

    def _start(self, out: torch.Tensor, data: torch.Tensor, *split_sizes: list[int]) -> None:
        # Kept, or gloo's thread could be the one to free the tensors while Python shuts down.
        self._work = self.gloo.alltoall_base(out, data, *split_sizes, dist.AllToAllOptions())

    def _post_to_all(self, value: object) -> torch.Tensor:
        """Start to swap a short JSON text with every rank. The result has a row for each."""
        width = 256 + 32 * self.size
        text = bytearray(json.dumps(value).encode().ljust(width) * self.size)
        texts = torch.empty(self.size, width, dtype=torch.uint8, device="cpu")
        self._start(texts, torch.frombuffer(text, dtype=torch.uint8).view_as(texts), [], [])
        return texts

    def _completes_soon(self) -> bool:
        try:
            self._work.wait(timedelta(seconds=_POLL_SECONDS))
        except RuntimeError:
            if not self._work.is_completed():
                return False
            self._work.wait()  # Raises again, unless it completed just after the time-out.
        return True

    def _wait_watchfully(self, call: Call) -> None:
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


def _as_bytes(tensor: torch.Tensor) -> torch.Tensor:
    # A copy has unit stride even where it has one element, which the change of dtype needs.
    flat = tensor.detach().reshape(-1).clone(memory_format=torch.contiguous_format)
    return flat.view(torch.uint8)


def _decoded(texts: torch.Tensor) -> list[Any]:
    width = texts.shape[1]
    data = ctypes.string_at(texts.data_ptr(), texts.numel())
    return [json.loads(data[start : start + width]) for start in range(0, len(data), width)]
