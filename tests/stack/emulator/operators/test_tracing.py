"""torch.compile and dispatch modes see each operator as one opaque call."""

import pytest
import torch
import torch_npu
from torch.utils._python_dispatch import TorchDispatchMode

EXPERTS, K, HIDDEN = 8, 2, 16
GAMMA, WEIGHT = torch.ones(HIDDEN), torch.ones(EXPERTS, HIDDEN, 2 * HIDDEN)
TABLE, CACHE = torch.linspace(0, 1, 128).view(16, 8), torch.zeros(1, 16, 2, 8)


def moe_v1(x):
    weights, ids, slots = torch_npu.npu_moe_gating_top_k_softmax(x[:, :EXPERTS], None, K)
    rows, places, experts = torch_npu.npu_moe_init_routing(x, slots, ids, 1024)
    ends = torch_npu.npu_moe_compute_expert_tokens(experts, EXPERTS)
    (wide,) = torch_npu.npu_grouped_matmul(
        [rows], [WEIGHT], group_list=ends.long(), split_item=2, group_type=0
    )
    gated = torch_npu.npu_swiglu(wide)
    result = torch_npu.npu_moe_finalize_routing(gated, None, None, None, weights, places, ids)
    return weights, ids, slots, rows, places, experts, ends, wide, gated, result


def moe_v2(x):
    weights, ids, scores = torch_npu.npu_moe_gating_top_k(x[:, :EXPERTS], K)
    rows, places = torch_npu.npu_moe_token_permute(x, ids)
    result = torch_npu.npu_moe_token_unpermute(rows, places, weights)
    return weights, ids, scores, rows, places, result


def before_attention(x):
    torch_npu.npu_prefetch(GAMMA, x, 64)
    normed = torch_npu.npu_rms_norm(torch_npu.npu_format_cast(x, 2), GAMMA)
    added = torch_npu.npu_add_rms_norm(x, x, GAMMA)
    positions, query, key = torch.arange(x.shape[0]), x + 1, x + 2
    torch_npu._npu_rotary_embedding(positions, query, key, 8, TABLE, True)
    query, key, angles = query.view(1, -1, 2, 8), key.view(1, -1, 2, 8), x[None, :, None, :8]
    torch_npu.npu_apply_rotary_pos_emb(query, key, angles, angles)
    torch_npu._npu_reshape_and_cache(key[0], key[0], CACHE, CACHE, positions.int())
    angles = angles.transpose(0, 1)
    return *normed, *added, query, key, torch_npu.npu_interleave_rope(angles, angles, angles)


def w8a8(x):
    weight, column_scales = WEIGHT.char(), torch.ones(EXPERTS, 2 * HIDDEN)
    ends = torch.arange(EXPERTS).clamp(max=2)
    rows, scales = torch_npu.npu_dynamic_quant(x)
    linear = torch_npu.npu_quant_matmul(
        rows, weight[0], column_scales[0], pertoken_scale=scales, output_dtype=torch.float16
    )
    (sums,) = torch_npu.npu_grouped_matmul(
        [rows], list(weight), group_list=ends, split_item=3, group_type=0, output_dtype=torch.int32
    )
    apart = torch_npu.npu_dequant_swiglu_quant(
        sums,
        weight_scale=GAMMA.repeat(2),
        activation_scale=scales,
        activate_left=True,
        quant_mode=1,
    )
    fused = torch_npu.npu_grouped_matmul_swiglu_quant(rows, weight, ends, column_scales, scales)
    return rows, scales, linear, sums, *apart, *fused


@pytest.mark.parametrize("layer", [moe_v1, moe_v2, w8a8, before_attention])
def test_one_trace_serves_any_number_of_tokens(layer):
    graphs = []

    def backend(graph, example_inputs):
        graphs.append(graph)
        return graph

    def with_traced_types(x):
        outputs = layer(x)
        return outputs, [(each.shape, each.dtype) for each in outputs]

    torch._dynamo.reset()
    compiled = torch.compile(with_traced_types, backend=backend, fullgraph=True)
    for tokens in (5, 11):
        x = torch.randn(tokens, HIDDEN)
        torch._dynamo.mark_dynamic(x, 0)
        (outputs, traced), expected = compiled(x), layer(x)
        torch.testing.assert_close(outputs, expected, rtol=0, atol=0, equal_nan=True)
        assert traced == [(each.shape, each.dtype) for each in expected]
    assert len(graphs) == 1


def test_init_routing_v2_has_the_same_types_when_traced():
    """Its schema takes the number of slots as a plain int, which ties a trace to one size."""

    def types(x, ids):
        routed = torch_npu.npu_moe_init_routing_v2(
            x,
            ids,
            active_num=x.shape[0] * K,
            expert_num=EXPERTS,
            expert_tokens_num_type=1,
            expert_tokens_num_flag=True,
            active_expert_range=[2, 6],
            quant_mode=-1,
        )
        return [(each.shape, each.dtype) for each in routed]

    x, ids = torch.ones(3, HIDDEN), torch.ones(3, K, dtype=torch.int32)
    assert types(x.to("meta"), ids.to("meta")) == types(x, ids)


def test_a_dispatch_mode_sees_none_of_a_kernels_insides():
    seen, x = [], torch.ones(2, HIDDEN)

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            seen.append(func)
            return func(*args, **(kwargs or {}))

    with Watch():
        torch_npu.npu_rms_norm(x, GAMMA)
    assert seen == [torch.ops.npu.npu_rms_norm.default]


def test_quantization_can_be_traced_for_fusion_patterns():
    def quantize(x):
        return (
            torch.ops.npu.npu_quantize(x, x[0], None, torch.qint8),
            torch.ops.npu.npu_add_rms_norm_quant(x, x, x[0], x[0], None)[0],
        )

    for traced in quantize(torch.ones(2, 4, device="meta")):
        assert (traced.shape, traced.dtype) == ((2, 4), torch.int8)
