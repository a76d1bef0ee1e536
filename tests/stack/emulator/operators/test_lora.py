"""LoRA's kernels against their formula, a row at a time."""

import importlib

import pytest
import torch

from vllm_ascend_patches.emulator.operators import ContractError

HIDDEN, RANK, OUTPUTS = 24, 8, 16
RUNS, LENGTHS = torch.tensor([1, -1, 0]), torch.tensor([2, 1, 3])
ROWS = torch.tensor([1, 1, -1, 0, 0, 0, -1])  # the last row pads the batch


@pytest.fixture
def ops():
    importlib.import_module("vllm_ascend.vllm_ascend_C")
    return torch.ops._C_ascend


@pytest.mark.parametrize(("kind", "adapters"), [("bgmv", [ROWS]), ("sgmv", [RUNS, LENGTHS])])
def test_shrink_writes_and_expand_adds_to_a_slice(ops, kind, adapters, dtype, assert_rounded):
    x, y = torch.randn(7, HIDDEN).to(dtype), torch.randn(7, 40).to(dtype)
    a, b = torch.randn(2, 1, RANK, HIDDEN).to(dtype), torch.randn(2, 1, OUTPUTS, RANK).to(dtype)
    between = torch.full((7, RANK), 9.0)
    expected = y.double()
    for row, adapter in enumerate(ROWS):
        if adapter >= 0:
            change = b[adapter, 0].double() @ a[adapter, 0].double() @ x[row].double()
            expected[row, 4 : 4 + OUTPUTS] += 0.5 * change

    getattr(ops, f"{kind}_shrink")(x, a, *adapters, between, 0.5)
    getattr(ops, f"{kind}_expand")(between, b, *adapters, y, 4, OUTPUTS)
    assert between[ROWS < 0].eq(9).all()
    assert_rounded(y, expected, dtype)


def shrink(ops, rank=RANK, rows=ROWS):
    ops.bgmv_shrink(
        torch.ones(7, HIDDEN), torch.ones(2, RANK, HIDDEN), rows, torch.ones(7, rank), 1
    )


def expand(ops, offset=0, dtype=torch.float32):
    x, weight = torch.ones(7, RANK, dtype=dtype), torch.ones(2, OUTPUTS, RANK)
    ops.bgmv_expand(x, weight, ROWS, torch.ones(7, OUTPUTS), offset, OUTPUTS)


BROKEN_RULES = {
    "x must be wider than y": lambda ops: shrink(ops, rank=HIDDEN),
    "adapter 2 lies beyond": lambda ops: shrink(ops, rows=ROWS + 1),
    "indices must be torch.int64": lambda ops: shrink(ops, rows=ROWS.int()),
    "x must have shape": lambda ops: shrink(ops, rows=ROWS[:3]),
    "within y": lambda ops: expand(ops, offset=1),
    "x must be torch.float32": lambda ops: expand(ops, dtype=torch.float16),
}


@pytest.mark.parametrize("rule", BROKEN_RULES)
def test_a_broken_rule_is_named(ops, rule):
    with pytest.raises(ContractError, match=rule):
        BROKEN_RULES[rule](ops)
