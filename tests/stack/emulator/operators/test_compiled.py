"""The kernels that are new in vllm-ascend 0.13.0, where they differ from torch_npu's."""

import pytest
import torch
import torch_npu
import vllm_ascend.vllm_ascend_C  # noqa: F401

from vllm_ascend_patches.emulator.operators import ContractError, NotEmulated
from vllm_ascend_patches.emulator.operators.triton_kernels import qkv_rmsnorm_rope

pytestmark = pytest.mark.releases(">=0.13")
OWN = torch.ops._C_ascend


def gate(x, groups, renorm, bias=None):
    return OWN.moe_gating_top_k(x, 2, 1, groups, 1, renorm, 0, False, 2.5, 1e-20, bias)[:2]


@pytest.mark.parametrize("renorm", [0, 1])
def test_gating_takes_groups_of_two_and_can_normalise_a_softmax(renorm, dtype, assert_rounded):
    x = torch.randn(9, 8).to(dtype)
    weights, ids = gate(x, 4, renorm)
    for t, scores in enumerate(x.double().softmax(-1)):
        first = 2 * int(scores.view(4, 2).sum(1).argmax())
        assert sorted(ids[t].tolist()) == [first, first + 1]
        chosen = scores[ids[t].long()]
        assert_rounded(weights[t], 2.5 * chosen / (chosen.sum() if renorm else 1), dtype)


def test_gating_names_a_broken_rule():
    with pytest.raises(ContractError, match=r"bias must be torch\.float16"):
        gate(torch.ones(1, 8).half(), 2, 0, torch.ones(8))
    with pytest.raises(ContractError, match="too few experts"):
        OWN.moe_gating_top_k(torch.ones(1, 8), 1, 1, 8, 1, 0, 0, False, 1.0, 0.0)


def test_the_norm_adds_its_bias_before_it_rounds(dtype, assert_rounded):
    x, residual, (gamma, beta, _) = torch.randn(3, 3, 8).to(dtype)
    normed, _, total = OWN.npu_add_rms_norm_bias(x, residual, gamma, beta, 0.25)
    exact = x.double() + residual
    assert_rounded(total, exact, dtype)
    root = (exact.square().mean(1, keepdim=True) + 0.25).sqrt()
    assert_rounded(normed, exact / root * gamma + beta, dtype)
    traced = OWN.npu_add_rms_norm_bias(*(each.to("meta") for each in (x, residual, gamma)))
    assert [each.shape for each in traced] == [(3, 8), (3, 1), (3, 8)]


def test_routing_has_no_older_kernel_for_one_shape():
    x, ids = torch.randn(2, 2048), torch.tensor([[5, 127], [0, 5]], dtype=torch.int32)
    rows, places, counts, _ = OWN.npu_moe_init_routing_custom(
        x,
        ids,
        active_num=4,
        expert_num=128,
        expert_tokens_num_type=1,
        expert_tokens_num_flag=True,
        active_expert_range=[0, 128],
        quant_mode=-1,
    )
    assert rows.equal(x[[1, 0, 1, 0]])
    assert places.tolist() == [1, 3, 0, 2]
    assert (counts.dtype, counts[[0, 5, 127]].tolist()) == (torch.int64, [1, 2, 1])


def test_the_batch_matmul_puts_the_batch_second(dtype, assert_rounded):
    x, weight = torch.randn(2, 3, 4).to(dtype), torch.randn(2, 4, 5).to(dtype)
    result = torch_npu.npu_transpose_batchmatmul(x, weight, perm_y=(1, 0, 2))
    assert_rounded(result, torch.einsum("bmk,bkn->mbn", x.double(), weight.double()), dtype)
    with pytest.raises(NotEmulated, match="perm_x1"):
        torch_npu.npu_transpose_batchmatmul(x, weight, perm_x1=(1, 0, 2), perm_y=(1, 0, 2))


def test_float_experts_take_a_bias(dtype, assert_rounded):
    rows, weight = torch.randn(5, 4).to(dtype), torch.randn(2, 4, 3).to(dtype)
    bias, experts = torch.randn(2, 3), [0, 0, 1, 1, 1]
    groups = {"group_list": torch.tensor([2, 5]), "split_item": 2, "group_type": 0}
    (result,) = torch_npu.npu_grouped_matmul([rows], [weight], bias=[bias], **groups)
    exact = torch.einsum("ti,tio->to", rows.double(), weight[experts].double()) + bias[experts]
    assert_rounded(result, exact, dtype)


def test_the_fused_norm_and_quantization_is_the_operators_that_it_replaces():
    x, residual, (gamma, *_) = torch.randn(3, 3, 8).bfloat16()
    normed, _, total = torch_npu.npu_add_rms_norm(x, residual, gamma)
    rows, _, fused_total, scales, _ = torch_npu.npu_add_rms_norm_dynamic_quant(x, residual, gamma)
    expected = (*torch_npu.npu_dynamic_quant(normed), total)
    assert all(map(torch.equal, (rows, scales, fused_total), expected))


@pytest.mark.releases("<0.18")
def test_our_fused_norm_and_rotation_is_the_operators_that_it_replaces():
    qkv, angles = torch.randn(3, 4 * 128).bfloat16(), torch.randn(1, 3, 1, 64).repeat(1, 1, 1, 2)
    cos, sin = angles.cos().bfloat16(), angles.sin().bfloat16()
    weights = torch.randn(2, 128).bfloat16()
    fused = qkv_rmsnorm_rope(qkv, sin, cos, *weights, 256, 128, 128, 1e-6, None, None)
    *parts, value = qkv.split([256, 128, 128], 1)
    heads = [part.reshape(1, 3, -1, 128) for part in parts]
    normed = [torch_npu.npu_rms_norm(*each, 1e-6)[0] for each in zip(heads, weights)]
    query, key = torch_npu.npu_apply_rotary_pos_emb(*normed, cos, sin)
    assert all(map(torch.equal, fused, (query.view(3, -1), key.view(3, -1), value)))
