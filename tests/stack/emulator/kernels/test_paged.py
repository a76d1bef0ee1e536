"""Attention in a band against its definition, a query at a time."""

import math

import pytest
import torch

from vllm_ascend_patches.kernels.paged import Cache, attend_in_band, make_band

BLOCK, WIDTH = 16, 8


@pytest.mark.parametrize("window", [1, 16, 17, 100])
def test_a_query_sees_its_window_and_no_block_before_it(window):
    torch.manual_seed(window)
    query_lens, context_lens = [1100, 1, 40, 3], [1100, 1280, 300, 3]
    table = torch.randperm(4 * 80).int().view(4, 80)
    cache = Cache(*torch.randn(2, table.numel(), BLOCK, 1, WIDTH))
    query = torch.randn(sum(query_lens) + 2, 2, WIDTH)  # two rows pad the step
    expected = []
    for blocks, queries, context in zip(table, query_lens, context_lens):
        keys, values = (each[blocks].view(-1, WIDTH) for each in cache)
        for position in range(context - queries, context):
            seen = slice(max(position + 1 - window, 0), position + 1)
            expected.append((query[len(expected)] @ keys[seen].T / 3).softmax(-1) @ values[seen])
        cache.values[blocks[: max(context - queries + 1 - window, 0) // BLOCK]] = math.nan

    band, out = make_band(window, query_lens, context_lens, table, cache), torch.zeros_like(query)
    attend_in_band(query, cache, band, 1 / 3, out)
    torch.testing.assert_close(out[:-2], torch.stack(expected))
    assert not out[-2:].any()
    assert band.mask.shape[1] < 512 + window + BLOCK
