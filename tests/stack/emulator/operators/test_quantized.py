"""The W8A8 operators against their formulas in float64."""

import importlib
import os
import subprocess
import sys

import pytest
import torch
import torch_npu

from vllm_ascend_patches.emulator import launch
from vllm_ascend_patches.emulator.operators import ContractError
from vllm_ascend_patches.emulator.operators.waivers import Waiver, take_used

EXPERT_OF_ROW = [0, 0, 2, 2, 2]  # and two spare rows
COUNTS, ENDS = torch.tensor([2, 0, 3]), torch.tensor([2, 2, 5])
_seeded = torch.Generator().manual_seed(0)
X = torch.randint(-127, 128, (7, 16), generator=_seeded).char()
WEIGHT = torch.randint(-127, 128, (3, 16, 8), generator=_seeded).char()
X_SCALE = (0.5 + torch.rand(7, generator=_seeded)) / 127
SCALE = ((0.5 + torch.rand(3, 8, generator=_seeded)) / 300).bfloat16().float()
SUMS = torch.stack([X[row].long() @ WEIGHT[e].long() for row, e in enumerate(EXPERT_OF_ROW)])
EXACT = SUMS.double() * SCALE[EXPERT_OF_ROW] * X_SCALE[:5, None]


def assert_quantized(rows, scales, exact):
    """Rows past those of `exact` must be undefined."""
    defined, step = len(exact), exact.double().abs().amax(-1) / 127
    assert (rows.dtype, scales.dtype) == (torch.int8, torch.float32)
    torch.testing.assert_close(scales[:defined].double(), step, rtol=1e-5, atol=0)
    assert ((rows[:defined] - exact / step[:, None]).abs() <= 0.5001).all()
    assert scales[defined:].isnan().all()


def assert_swiglu(rows, scales):
    gate, up = EXACT.chunk(2, -1)
    assert rows.shape == (7, 4)
    assert_quantized(rows, scales, gate / (1 + (-gate).exp()) * up)


def matmul(weight, scale=None, **changes):
    arguments = {"group_list": ENDS, "split_item": 2, "group_type": 0, "output_dtype": torch.int32}
    if scale:
        arguments.update(scale=scale, per_token_scale=[X_SCALE], output_dtype=torch.bfloat16)
    return torch_npu.npu_grouped_matmul([X], weight, **{**arguments, **changes})[0]


def dequant_swiglu(scale, groups):
    return torch_npu.npu_dequant_swiglu_quant(
        matmul([WEIGHT]),
        weight_scale=scale,
        activation_scale=X_SCALE,
        group_index=groups,
        activate_left=True,
        quant_mode=1,
    )


def route(x, **changes):
    return torch_npu.npu_moe_init_routing_v2(
        x,
        torch.tensor([[3, 1], [0, 2], [1, 3]]).int(),
        active_num=6,
        expert_num=4,
        expert_tokens_num_type=1,
        expert_tokens_num_flag=True,
        active_expert_range=[1, 3],
        **changes,
    )


def test_dynamic_quant_scales_each_row_to_127(dtype):
    x = (torch.randn(4, 16) * torch.tensor([[0.01], [1], [30], [0]])).to(dtype)
    rows, scales = torch_npu.npu_dynamic_quant(x)
    assert_quantized(rows[:3], scales[:3], x[:3].double())
    assert not rows[3].any()
    assert scales[3] == 0


def test_static_quantization_scales_shifts_and_saturates():
    x, scale, shift = torch.tensor([[3.0, -4, 300, 0]]), torch.tensor([0.5]), torch.tensor([1.0])
    divided = torch_npu.npu_quantize(x, scale, shift, torch.qint8, -1)
    assert divided.tolist() == [[7, -7, 127, 1]]
    assert torch_npu.npu_quantize(x, 1 / scale, shift, torch.qint8, -1, False).equal(divided)
    normed, _, total = torch_npu.npu_add_rms_norm_quant(x, x, torch.full((4,), 9.0), scale, shift)
    assert normed.equal((x / x.square().mean().sqrt() * 18 + 1).round().char())
    assert total.equal(2 * x)


def test_quant_matmul_adds_an_integer_bias_before_scaling_and_a_float_one_after(assert_rounded):
    def linear(**changes):
        arguments = {"pertoken_scale": X_SCALE[:2], "output_dtype": torch.bfloat16, **changes}
        return torch_npu.npu_quant_matmul(X[:2], WEIGHT[0], SCALE[0], **arguments)

    bias = torch.arange(8)
    assert_rounded(linear(bias=bias.float()), EXACT[:2] + bias, torch.bfloat16)
    before = (SUMS[:2] + 999 * bias).double() * SCALE[0] * X_SCALE[:2, None]
    assert_rounded(linear(bias=999 * bias.int()), before, torch.bfloat16)
    assert linear(pertoken_scale=None, output_dtype=torch.int32).equal(SUMS[:2].int())


def test_quant_matmul_reads_an_int64_scale_as_the_bits_of_a_float(assert_rounded):
    bits = torch.tensor([0x3C000000] * 8)  # 1 / 128
    result = torch_npu.npu_quant_matmul(X[:2], WEIGHT[0], bits, output_dtype=torch.float16)
    assert_rounded(result, SUMS[:2].double() / 128, torch.float16)


@pytest.mark.parametrize("listed", [list, lambda stacked: [stacked]], ids=["lists", "stacked"])
def test_grouped_matmul_gives_each_expert_its_scales(listed, assert_rounded):
    assert matmul(listed(WEIGHT))[:5].equal(SUMS.int())
    for scale, dtype in ((SCALE.bfloat16(), torch.bfloat16), (SCALE, torch.float16)):
        result = matmul(listed(WEIGHT), listed(scale), output_dtype=dtype)
        assert_rounded(result[:5], EXACT, dtype)
        assert result[5:].isnan().all()


def test_dequant_swiglu_quant_reads_counts():
    assert_swiglu(*dequant_swiglu(SCALE, COUNTS))
    assert Waiver.SWIGLU_WIDTH in take_used()


def test_the_fused_swiglu_matmul_reads_ends():
    assert_swiglu(*torch_npu.npu_grouped_matmul_swiglu_quant(X, WEIGHT, ENDS, SCALE, X_SCALE)[:2])


@pytest.mark.releases(">=0.11")
def test_the_extensions_swiglu_matmul_takes_one_tensor_an_expert():
    importlib.import_module("vllm_ascend.vllm_ascend_C")
    operator = torch.ops._C_ascend.grouped_matmul_swiglu_quant_weight_nz_tensor_list
    assert_swiglu(*operator(X, list(WEIGHT), list(SCALE), X_SCALE, ENDS)[:2])
    with pytest.raises(ContractError, match="one row of scales an expert"):
        operator(X, list(WEIGHT), [SCALE[0]], X_SCALE, ENDS)


def test_the_extension_can_be_left_out():
    result = subprocess.run(
        [sys.executable, "-c", "import torch, vllm_ascend.vllm_ascend_C"],
        env={**os.environ, launch.EXTENSION_VARIABLE: "0"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert "No module named 'vllm_ascend.vllm_ascend_C'" in result.stderr


def test_the_finalizing_matmul_adds_weighted_rows_to_their_tokens(assert_rounded):
    shared, weights, tokens = torch.randn(3, 8).bfloat16(), torch.rand(7), [2, 0, 2, 1, 2, 0, 0]
    result = torch_npu.npu_grouped_matmul_finalize_routing(
        X,
        WEIGHT,
        COUNTS,
        scale=SCALE,
        pertoken_scale=X_SCALE,
        shared_input=shared,
        logit=weights,
        row_index=torch.tensor(tokens),
        output_bs=3,
    )
    expected = shared.double()
    for row, exact in enumerate(EXACT):
        expected[tokens[row]] += weights[row] * exact
    assert_rounded(result, expected, torch.float32)


def test_routing_quantizes_rows_or_sorts_their_scales_along():
    x, tokens = torch.randn(3, 16), [0, 2, 1]
    rows, _, counts, scales = route(x, quant_mode=1)
    assert counts.tolist() == [2, 1]
    assert_quantized(rows, scales, x[tokens].double())

    rows, slots, _, scales = route(X[:3], scale=X_SCALE[:3], quant_mode=-1, row_idx_type=1)
    assert slots[:3].tolist() == [1, 4, 3]
    assert rows[:3].equal(X[tokens])
    assert scales[:3].equal(X_SCALE[tokens])
    assert scales[3:].isnan().all()


def test_re_routing_sorts_rows_from_all_ranks_by_expert():
    table = torch.tensor([[1, 2], [3, 1]]).int()
    rows, scales, order, counts = torch_npu.npu_moe_re_routing(X, table, per_token_scales=X_SCALE)
    assert order.tolist() == [0, 3, 4, 5, 1, 2, 6]
    assert rows.equal(X[order])
    assert scales.equal(X_SCALE[order])
    assert (counts.tolist(), counts.dtype) == ([4, 3], torch.int32)


BROKEN_RULES = {
    "at least 2 dimensions": lambda: torch_npu.npu_dynamic_quant(torch.ones(4)),
    "must not be empty": lambda: torch_npu.npu_quant_matmul(
        X[:0], WEIGHT[0], SCALE[0], output_dtype=torch.bfloat16
    ),
    "needs output_dtype torch.float16": lambda: matmul([WEIGHT], [SCALE]),
    "scale must be torch.bfloat16 or": lambda: matmul([WEIGHT], [SCALE.half()]),
    "one shape and one dtype": lambda: matmul(list(WEIGHT), [SCALE[0].bfloat16(), *SCALE[1:]]),
    "lists of one length": lambda: matmul(list(WEIGHT), [SCALE.bfloat16()]),
    "1 to 128 tensors": lambda: matmul([WEIGHT[0]] * 129),
    "output_dtype must be torch.int32": lambda: matmul([WEIGHT], output_dtype=None),
    r"weight_scale must have shape \[3, 8\]": lambda: dequant_swiglu(SCALE[0], COUNTS),
    "weight_scale must be torch.float32": lambda: dequant_swiglu(SCALE.bfloat16(), COUNTS),
    "group_index covers 9 rows": lambda: dequant_swiglu(SCALE, ENDS),
    "must not decrease": lambda: torch_npu.npu_grouped_matmul_swiglu_quant(
        X, WEIGHT, COUNTS, SCALE, X_SCALE
    ),
    "add up to the rows": lambda: torch_npu.npu_moe_re_routing(X, COUNTS[None]),
}


@pytest.mark.parametrize("rule", BROKEN_RULES)
def test_a_broken_rule_is_named_with_its_operator(rule):
    with pytest.raises(ContractError, match=rf"^npu_\w+: .*{rule}"):
        BROKEN_RULES[rule]()
