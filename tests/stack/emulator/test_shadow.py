"""The comparison of `verify --device npu`, on caches of different sizes."""

from collections import defaultdict
from itertools import accumulate

import pytest
import torch
import torch_npu
from torch.profiler import profile

from vllm_ascend_patches.lab.device import shadow

pytestmark = pytest.mark.usefixtures("_in_a_worker")
SCHEMAS = shadow.emulated_operators()
BLOCK, WIDTH = 16, 32


def rows(*shape):
    return torch.randn(*shape, device="npu").half()


def ids(values, dtype=torch.int32):
    return torch.tensor(values, dtype=dtype, device="npu")


def calls(blocks):
    """Each reaches the last block, and has padding."""
    keys, values = rows(blocks, BLOCK, 1, WIDTH), rows(blocks, BLOCK, 1, WIDTH)
    slots, table = [blocks * BLOCK - 1, -1, 3], ids([[blocks - 1, 2, -1]])
    query, angles = rows(1, 2, WIDTH), [rows(3, 1, 1, WIDTH)] * 2
    paged = {"block_table": table, "num_heads": 2}
    return {
        "_npu_reshape_and_cache": ([*rows(2, 3, 1, WIDTH), keys, values, ids(slots)], {}),
        "_npu_paged_attention": (
            [query, keys, values, 1, 2, 0.5, table, torch.tensor([20]).int(), query.clone()],
            {},
        ),
        "npu_kv_rmsnorm_rope_cache": (
            [rows(3, 1, 1, 2 * WIDTH), rows(WIDTH), *angles, ids(slots, torch.int64), keys, values],
            {"cache_mode": "PA"},
        ),
        "npu_fused_infer_attention_score": (
            [query, keys.flatten(2), values.flatten(2)],
            {"actual_seq_lengths": [1], "actual_seq_lengths_kv": [20], "input_layout": "TND"}
            | {"num_key_value_heads": 1, "block_size": BLOCK, **paged},
        ),
    }


@pytest.fixture
def compare(monkeypatch):
    """Gives the finding, and the most bytes that were allocated at once."""

    def run(name, blocks, device=None):
        found = defaultdict(lambda: {"calls": 0, "error": 0.0, "problem": None})
        monkeypatch.setattr(shadow, "_found", found)
        args, kwargs = calls(blocks)[name]
        with profile(profile_memory=True) as profiler:
            real = device or getattr(torch_npu, name)
            shadow._compare(name, SCHEMAS[name], real, *args, **kwargs)
        events = [e for e in profiler.profiler.kineto_results.events() if e.name() == "[memory]"]
        events.sort(key=lambda each: each.start_ns())
        return found[name], max(accumulate(each.nbytes() for each in events))

    return run


@pytest.mark.parametrize("name", calls(4))
def test_its_memory_does_not_grow_with_the_cache(compare, name):
    (small, least), (large, most) = compare(name, 8), compare(name, 4096)
    assert small == large == {"calls": 1, "error": 0.0, "problem": None}
    assert 0 < most == least
    print(name, least, most)


def test_a_write_to_the_wrong_slot_is_still_found(compare):
    def one_too_low(key, value, keys, values, slots):
        torch_npu._npu_reshape_and_cache(key, value, keys, values, slots - 1)

    finding, _ = compare("_npu_reshape_and_cache", 4096, one_too_low)
    assert finding["error"] > 0.1
