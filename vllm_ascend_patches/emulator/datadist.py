"""LLMDataDist's cache manager: two linked clusters, and one pulls the other's blocks."""

from __future__ import annotations

import hashlib
import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from types import SimpleNamespace

from vllm_ascend_patches.emulator.gaps import stand_in
from vllm_ascend_patches.emulator.remote_memory import Memory, Piece, TransferError, notes_of

DataType = SimpleNamespace(  # by name and bytes
    DT_INT8=("int8", 1),
    DT_FLOAT16=("float16", 2),
    DT_BF16=("bfloat16", 2),
    DT_FLOAT=("float32", 4),
    DT_INT32=("int32", 4),
    DT_INT64=("int64", 8),
)
LLMException = TransferError
LLMRole = Enum("LLMRole", ["PROMPT", "DECODER"])
RegisterMemStatus = Enum("RegisterMemStatus", ["OK", "PREPARING", "FAILED"])


class LLMConfig:
    def generate_options(self) -> dict[str, object]:
        return dict(vars(self))


@dataclass
class CacheDesc:
    num_tensors: int
    shape: Sequence[int]
    data_type: tuple[str, int]


@dataclass
class BlocksCacheKey:
    cluster_id: int
    model_id: int = 0


@dataclass
class _Cache:
    addresses: list[int]
    blocks: int
    block_bytes: int


class LLMDataDist:
    """It is its own cache manager."""

    def __init__(self, role: LLMRole, cluster_id: int) -> None:
        self._cluster = cluster_id
        self._memory = Memory()
        self._peers: dict[int, str] = {}  # by cluster

    def init(self, options: Mapping[str, object]) -> None:
        self.cache_manager = self

    def link(self, comm_name: str, cluster_rank_info: Mapping[int, int], rank_table: str) -> int:
        """The two ends meet only if they give the same name and table."""
        link = hashlib.sha256(f"{comm_name}{rank_table}".encode()).hexdigest()[:32]
        (peer,) = set(cluster_rank_info) - {self._cluster}
        self._memory.serve(f"\0llm-datadist-{link}-{self._cluster}")
        self._peers[peer] = f"\0llm-datadist-{link}-{peer}"
        return peer

    def query_register_mem_status(self, comm_id: int) -> RegisterMemStatus:
        try:
            notes_of(self._peers[comm_id])
        except TransferError:
            return RegisterMemStatus.PREPARING
        return RegisterMemStatus.OK

    def register_blocks_cache(
        self, cache_desc: CacheDesc, addrs: Sequence[int], blocks_cache_key: BlocksCacheKey
    ) -> _Cache:
        blocks, *block = cache_desc.shape
        cache = _Cache(list(addrs), blocks, math.prod(block) * cache_desc.data_type[1])
        for address in addrs:
            self._memory.register(address, blocks * cache.block_bytes)
        self._memory.notes[str(blocks_cache_key.model_id)] = vars(cache)
        return cache

    def pull_blocks(
        self,
        src_cache_key: BlocksCacheKey,
        dst_cache: _Cache,
        src_blocks: Sequence[int],
        dst_blocks: Sequence[int],
    ) -> None:
        peer = self._peers[src_cache_key.cluster_id]
        source = _Cache(**notes_of(peer)[str(src_cache_key.model_id)])
        size = source.block_bytes
        if (len(source.addresses), size) != (len(dst_cache.addresses), dst_cache.block_bytes):
            raise TransferError("the two caches differ in their layers, or in the size of a block")
        if len(src_blocks) != len(dst_blocks):
            raise TransferError("src_blocks and dst_blocks differ in length")
        pieces = [
            Piece(here + own * size, there + theirs * size, size)
            for here, there in zip(dst_cache.addresses, source.addresses)
            for own, theirs in zip(dst_blocks, src_blocks)
        ]
        self._memory.read(peer, pieces)


stand_in(sys.modules[__name__])
