"""The stand-ins for Mooncake and LLMDataDist move the right bytes, and only registered ones."""

import uuid

import llm_datadist as datadist
import pytest
import torch
from mooncake.engine import TransferEngine

from vllm_ascend_patches.emulator.gaps import NotEmulated

pytestmark = pytest.mark.once


def engine_for(tensor):
    engine = TransferEngine()
    assert engine.initialize("127.0.0.1", "P2PHANDSHAKE", "ascend", "") == 0
    assert engine.register_memory(tensor.data_ptr(), tensor.nbytes) == 0
    return engine, f"127.0.0.1:{engine.get_rpc_port()}"


def test_mooncake_reads_and_writes():
    near, far = torch.zeros(4, dtype=torch.uint8), torch.arange(1, 5, dtype=torch.uint8)
    (engine, _), (_, peer) = engine_for(near), engine_for(far)
    here, there = near.data_ptr(), far.data_ptr()
    assert engine.batch_transfer_sync_read(peer, [here, here + 3], [there + 2, there], [2, 1]) == 0
    assert near.tolist() == [3, 4, 0, 1]
    assert engine.batch_transfer_sync_write(peer, [here + 2], [there], [2]) == 0
    assert far.tolist() == [0, 1, 3, 4]


@pytest.mark.parametrize(("near_offset", "far_offset"), [(1, 0), (0, 1)])
def test_mooncake_moves_nothing_past_registered_memory(near_offset, far_offset):
    near, far = torch.zeros(4, dtype=torch.uint8), torch.ones(4, dtype=torch.uint8)
    (engine, _), (_, peer) = engine_for(near), engine_for(far)
    ranges = [near.data_ptr() + near_offset], [far.data_ptr() + far_offset], [4]
    assert engine.batch_transfer_sync_read(peer, *ranges) == -1
    assert engine.batch_transfer_sync_write(peer, *ranges) == -1
    assert (near.sum(), far.sum()) == (0, 4)


def test_mooncake_stays_on_loopback():
    engine, _ = engine_for(torch.zeros(1))
    with pytest.raises(NotEmulated, match="stays on"):
        engine.batch_transfer_sync_read("another-node:1", [], [], [])


def cluster(number, cache):
    node = datadist.LLMDataDist(datadist.LLMRole.PROMPT, number)
    node.init({})
    description = datadist.CacheDesc(1, cache.shape, datadist.DataType.DT_FLOAT)
    key = datadist.BlocksCacheKey(number)
    return node, node.cache_manager.register_blocks_cache(description, [cache.data_ptr()], key)


def test_datadist_pulls_blocks_once_both_ends_have_linked():
    source, target, wider = torch.arange(6.0).view(3, 2), torch.zeros(2, 2), torch.zeros(1, 4)
    (prefill, _), (decode, blocks) = cluster(1, source), cluster(2, target)
    link = uuid.uuid4().hex, {1: 0, 2: 1}, "{}"
    number = decode.link(*link)
    assert decode.query_register_mem_status(number) is datadist.RegisterMemStatus.PREPARING
    prefill.link(*link)
    assert decode.query_register_mem_status(number) is datadist.RegisterMemStatus.OK
    decode.cache_manager.pull_blocks(datadist.BlocksCacheKey(1), blocks, [2, 0], [0, 1])
    assert target.tolist() == [[4, 5], [0, 1]]
    with pytest.raises(datadist.LLMException, match="size of a block"):
        decode.cache_manager.pull_blocks(datadist.BlocksCacheKey(1), cluster(3, wider)[1], [0], [0])
