"""Mooncake's transfer engine, peer to peer. As the real one, it answers a failure with -1."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence

from vllm_ascend_patches.emulator.gaps import NotEmulated, stand_in
from vllm_ascend_patches.emulator.remote_memory import Memory, Piece, TransferError

_LOOPBACK = "127.0.0.1"
Numbers = Sequence[int]


class TransferEngine:
    def __init__(self) -> None:
        self._memory = Memory()

    def initialize(self, hostname: str, metadata_server: str, protocol: str, device: str) -> int:
        if metadata_server != "P2PHANDSHAKE":
            raise NotEmulated("a metadata server for Mooncake is not emulated")
        _, self._port = self._memory.serve((_LOOPBACK, 0))
        return 0

    def get_rpc_port(self) -> int:
        return int(self._port)

    def register_memory(self, start: int, size: int) -> int:
        self._memory.register(start, size)
        return 0

    def batch_transfer_sync_read(
        self, session: str, local: Numbers, remote: Numbers, sizes: Numbers
    ) -> int:
        return _transfer(self._memory.read, session, local, remote, sizes)

    def batch_transfer_sync_write(
        self, session: str, local: Numbers, remote: Numbers, sizes: Numbers
    ) -> int:
        return _transfer(self._memory.write, session, local, remote, sizes)


def _transfer(
    move: Callable[..., None], session: str, local: Numbers, remote: Numbers, sizes: Numbers
) -> int:
    host, _, port = session.rpartition(":")
    if host != _LOOPBACK:
        raise NotEmulated(f"a transfer to {host}: the emulator stays on {_LOOPBACK}")
    try:
        if not len(local) == len(remote) == len(sizes):
            raise TransferError("the three lists differ in length")
        move((host, int(port)), [Piece(*map(int, each)) for each in zip(local, remote, sizes)])
    except TransferError as error:
        sys.stderr.write(f"Mooncake on the emulator: {error}\n")
        return -1
    return 0


stand_in(sys.modules[__name__])
