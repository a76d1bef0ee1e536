"""Moves bytes between the memory of two local processes, for the stand-ins of transfer libraries.

A peer reaches only what has been registered. This does not import torch.
"""

from __future__ import annotations

import contextlib
import ctypes
import json
import threading
from collections.abc import Sequence
from multiprocessing.connection import Client, Connection, Listener
from typing import Any, NamedTuple

from vllm_ascend_patches.emulator import transfers

Address = Any  # a port on loopback, or the name of a Unix socket


class TransferError(RuntimeError):
    """The peer is gone, or a range lies outside the registered memory."""


class Piece(NamedTuple):
    local: int
    remote: int
    size: int


class Memory:
    """What one process has registered, and the notes that it leaves for its peers."""

    def __init__(self) -> None:
        self._regions: list[range] = []
        self.notes: dict[str, Any] = {}

    def register(self, start: int, size: int) -> None:
        self._regions.append(range(start, start + size))

    def serve(self, address: Address) -> Address:
        listener = Listener(address, backlog=64)
        threading.Thread(target=self._answer, args=[listener], daemon=True).start()
        return listener.address

    def read(self, peer: Address, pieces: Sequence[Piece]) -> None:
        self._require([(each.local, each.size) for each in pieces])
        transfers.begin()
        data = _ask(peer, {"read": [(each.remote, each.size) for each in pieces]})
        _scatter(data, [(each.local, each.size) for each in pieces])

    def write(self, peer: Address, pieces: Sequence[Piece]) -> None:
        self._require([(each.local, each.size) for each in pieces])
        transfers.begin()
        data = b"".join(ctypes.string_at(each.local, each.size) for each in pieces)
        _ask(peer, {"write": [(each.remote, each.size) for each in pieces]}, data)

    def _require(self, spans: Sequence[tuple[int, int]]) -> None:
        for start, size in spans:
            if not any(start in each and start + size <= each.stop for each in self._regions):
                raise TransferError(f"{size} bytes at {start:#x} are outside the registered memory")

    def _answer(self, listener: Listener) -> None:
        while True:
            with contextlib.suppress(EOFError, OSError), listener.accept() as peer:
                call, data = json.loads(peer.recv_bytes()), peer.recv_bytes()
                try:
                    _send(peer, None, self._do(call, data))
                except TransferError as error:
                    _send(peer, str(error), b"")

    def _do(self, call: dict[str, Any], data: bytes) -> bytes:
        if "read" in call:
            self._require(call["read"])
            return b"".join(ctypes.string_at(*span) for span in call["read"])
        if "write" in call:
            self._require(call["write"])
            _scatter(data, call["write"])
            return b""
        return json.dumps(self.notes).encode()


def notes_of(peer: Address) -> dict[str, Any]:
    return dict(json.loads(_ask(peer, {})))


def _ask(peer: Address, call: dict[str, Any], data: bytes = b"") -> bytes:
    try:
        with Client(peer) as connection:
            _send(connection, call, data)
            problem, answer = json.loads(connection.recv_bytes()), connection.recv_bytes()
    except (EOFError, OSError) as error:
        raise TransferError(f"the peer does not answer ({error})") from error
    if problem:
        raise TransferError(f"at the peer, {problem}")
    return answer


def _send(connection: Connection, head: object, data: bytes) -> None:
    connection.send_bytes(json.dumps(head).encode())
    connection.send_bytes(data)


def _scatter(data: bytes, spans: Sequence[tuple[int, int]]) -> None:
    if len(data) != sum(size for _, size in spans):
        raise TransferError("the bytes do not fill their ranges")
    offset = 0
    for start, size in spans:
        ctypes.memmove(start, data[offset : offset + size], size)
        offset += size
