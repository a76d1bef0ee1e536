"""MC2 over forked ranks."""

import multiprocessing
import os
import re

import pytest
import torch
import torch._dynamo
import torch.distributed as dist
import torch_npu

from vllm_ascend_patches.emulator import launch
from vllm_ascend_patches.emulator.operators import ContractError, NotEmulated
from vllm_ascend_patches.emulator.operators.waivers import Waiver, take_used
from vllm_ascend_patches.plan.installation import is_release

EXPERTS, K, HIDDEN = 12, 4, 32


@pytest.fixture
def on_ranks(tmp_path):
    """Run a function on each rank. What it raises on any of them fails the test."""

    def run_rank(function, rank, ranks, soc):
        os.environ[launch.SOC_VARIABLE] = soc
        torch.set_num_threads(1)  # the parent's thread pool does not survive a fork
        store = f"file://{tmp_path}/store"
        dist.init_process_group("hccl", init_method=store, rank=rank, world_size=ranks)
        function(rank)
        dist.barrier()

    def run(function, ranks=2, soc="a3"):
        context = multiprocessing.get_context("fork")
        workers = [
            context.Process(target=run_rank, args=(function, rank, ranks, soc), daemon=True)
            for rank in range(ranks)
        ]
        try:
            for worker in workers:
                worker.start()
            for worker in workers:
                worker.join(60)
            assert [worker.exitcode for worker in workers] == [0] * ranks
        finally:
            for worker in workers:
                worker.kill()

    return run


def inputs_of(rank, tokens, dtype=torch.float16):
    torch.manual_seed(rank)
    ids = torch.stack([torch.randperm(EXPERTS)[:K] for _ in range(tokens)]).int()
    return torch.randn(tokens, HIDDEN).to(dtype), ids, torch.rand(tokens, K)


def group_arguments():
    backend = dist.group.WORLD._get_backend(torch.device("npu"))
    return {
        "group_ep": backend.get_hccl_comm_name(dist.get_rank()),
        "ep_world_size": dist.get_world_size(),
        "ep_rank_id": dist.get_rank(),
        "moe_expert_num": EXPERTS,
    }


def dispatch(x, ids, version="_v2", **changes):
    operator = getattr(torch_npu, f"npu_moe_distribute_dispatch{version}")
    return operator(x, ids, **{**group_arguments(), **changes})


def combine(rows, ids, handle, counts, weights, version="_v2", **changes):
    operator = getattr(torch_npu, f"npu_moe_distribute_combine{version}")
    return operator(rows, ids, handle, counts, weights, **{**group_arguments(), **changes})


@pytest.mark.parametrize(
    ("version", "soc", "tokens", "active", "global_bs", "dtype"),
    [
        ("", "a2", [3, 3], None, 0, torch.float16),
        ("_v2", "a2", [5, 1, 2, 4], None, 24, torch.bfloat16),
        ("_v2", "a3", [3, 3, 3], [3, 1, 0], 0, torch.float32),
    ],
    ids=["v1", "unequal tokens", "masked tokens"],
)
def test_rows_reach_their_experts_and_come_back_weighted(
    on_ranks, assert_rounded, version, soc, tokens, active, global_bs, dtype
):
    ranks, live = len(tokens), active or tokens
    local = EXPERTS // ranks

    def run(rank):
        everyone = [inputs_of(each, count, dtype) for each, count in enumerate(tokens)]
        x, ids, weights = everyone[rank]
        mask = torch.arange(len(x)) < active[rank] if active else None
        shared = {"version": version, "global_bs": global_bs, "x_active_mask": mask}
        rows, _, handle, counts, opaque, *_ = dispatch(x, ids, **shared)
        ends = dispatch(x, ids, expert_token_nums_type=0, **shared)[3]

        assert len(rows) == (global_bs or len(x) * ranks) * min(local, K)
        assert counts.dtype == torch.int64
        filled = 0
        for index, expert in enumerate(range(rank * local, (rank + 1) * local)):
            first = filled
            for (their_x, their_ids, _), count in zip(everyone, live):
                for t in range(count):
                    if expert in their_ids[t]:
                        assert rows[filled].equal(their_x[t])
                        filled += 1
            assert (counts[index], ends[index]) == (filled - first, filled)
            rows[first:filled] = rows[first:filled].roll(expert, 1)  # the expert's work
        assert rows[filled:].isnan().all()
        assert not version or opaque.min() > len(rows), "these counts must be of no use to a reader"

        result = combine(rows, ids, handle, opaque, weights, **shared)
        for t in range(live[rank]):
            expected = sum(x[t].double().roll(int(e)) * w for e, w in zip(ids[t], weights[t]))
            assert_rounded(result[t], expected, dtype)
        assert result.shape == x.shape
        assert result[live[rank] :].isnan().all()

    on_ranks(run, ranks, soc)


def test_v1_on_a2_hands_over_turns_and_running_counts(on_ranks, assert_rounded):
    def run(rank):
        everyone = [inputs_of(each, 3) for each in range(2)]
        x, ids, weights = everyone[rank]
        rows, _, handle, _, ends, *_ = dispatch(x, ids, version="")
        flat = ids.flatten().tolist()
        assert handle.tolist() == [flat[:slot].count(each) for slot, each in enumerate(flat)]
        local = range(rank * EXPERTS // 2, (rank + 1) * EXPERTS // 2)
        counts = [int((theirs == expert).sum()) for expert in local for _, theirs, _ in everyone]
        assert ends.tolist() == [sum(counts[: n + 1]) for n in range(len(counts))]
        result = combine(rows, ids, handle.view(3, K), ends, weights, version="")
        assert_rounded(result, x.double() * weights.double().sum(1, keepdim=True), torch.float16)

    on_ranks(run, soc="a2")


def test_dispatch_quantizes_each_row_by_itself(on_ranks):
    def run(rank):
        x, ids, _ = inputs_of(rank, 3)
        exact, _, _, counts, *_ = dispatch(x, ids)
        rows, scales, *_ = dispatch(x, ids, quant_mode=2)
        filled = int(counts.sum())
        expected = exact[:filled].float().abs().amax(1) / 127
        assert rows.dtype == torch.int8
        assert scales[:filled].equal(expected)
        assert rows[:filled].equal((exact[:filled] / expected[:, None]).round().char())
        assert scales[filled:].isnan().all()

    on_ranks(run)


class QuantizedExperts:
    def __init__(self):
        torch.manual_seed(9)
        shapes = (EXPERTS, HIDDEN, 16), (EXPERTS, 8, HIDDEN)
        self.weights = [torch.randint(-127, 128, shape).char() for shape in shapes]
        self.scales = [(0.2 + torch.rand(EXPERTS, shape[2])) / 300 for shape in shapes]

    def error_of(self, out, x, ids, weights):
        first, second = (w * scale[:, None] for w, scale in zip(self.weights, self.scales))
        gate, up = torch.einsum("th,tkhn->tkn", x.float(), first[ids]).chunk(2, 2)
        inner = gate * gate.sigmoid() * up
        expected = torch.einsum("tk,tki,tkih->th", weights, inner, second[ids])
        return (out - expected).norm() / expected.norm()


def rows_for(own):
    chosen = torch.cat([inputs_of(each, 2 + 3 * each)[1].flatten() for each in range(2)])
    return chosen.bincount(minlength=EXPERTS)[own].tolist()


@pytest.mark.releases(">=0.13")
def test_the_fused_decode_is_a_whole_layer_on_stacks_or_lists(on_ranks):
    def run(rank):
        import vllm_ascend.vllm_ascend_C  # noqa: F401

        experts, (x, ids, weights) = (
            QuantizedExperts(),
            inputs_of(rank, 2 + 3 * rank, torch.bfloat16),
        )
        own = slice(rank * EXPERTS // 2, (rank + 1) * EXPERTS // 2)
        stacks = [each[own] for pair in zip(experts.weights, experts.scales) for each in pair]

        def call(lists, global_bs=10):
            group = {"group_ep": group_arguments()["group_ep"], "ep_rank_size": 2}
            sizes = {"ep_rank_id": rank, "moe_expert_num": EXPERTS, "global_bs": global_bs}
            operator = torch.ops._C_ascend.dispatch_gmm_combine_decode
            return operator(x, ids, *lists, weights, **group, **sizes)

        for lists in ([[each] for each in stacks], [list(each) for each in stacks]):
            out, counts = call(lists)
            assert experts.error_of(out, x, ids, weights) < 0.02
            assert counts.tolist() == rows_for(own)
        with pytest.raises(ContractError, match="global_bs must be 0, or the most tokens"):
            call(lists, global_bs=2)

    on_ranks(run)


@pytest.mark.releases(">=0.12")
def test_the_fused_all_to_all_is_a_whole_layer_over_physical_ids(on_ranks):
    def run(rank):
        import vllm_ascend.vllm_ascend_C  # noqa: F401

        experts = QuantizedExperts()
        (first, second), (scale1, scale2) = experts.weights, experts.scales
        x, ids, weights = inputs_of(rank, 2 + 3 * rank)
        own = slice(rank * EXPERTS // 2, (rank + 1) * EXPERTS // 2)
        out = torch.empty_like(x)

        def call(weight1):
            packed = [each[own].view(torch.int32).long().flatten() for each in (scale1, scale2)]
            group = group_arguments()["group_ep"]
            stacks = [weight1, second[own], *packed]
            stacks = [[each] for each in stacks] if is_release(">=0.13") else stacks
            biases = [[], []] if is_release(">=0.23") else []
            results = [out, counts] if is_release(">=0.18") else [out]
            torch.ops._C_ascend.dispatch_ffn_combine(
                x, *stacks[:2], ids, *stacks[2:], *biases, weights, group, 99, *results
            )

        counts = torch.zeros(EXPERTS // 2, dtype=torch.int32)
        call(first[own])
        if is_release(">=0.18"):
            assert counts.tolist() == rows_for(own)
        assert experts.error_of(out, x, ids, weights) < 0.02
        if is_release(">=0.23"):
            floats = [(w * s[:, None]).half()[own] for w, s in zip(experts.weights, experts.scales)]
            none, group = [torch.tensor([], dtype=torch.int64)], group_arguments()["group_ep"]
            rest = [none, none, [], [], weights, group, 99, out.zero_(), counts]
            torch.ops._C_ascend.dispatch_ffn_combine(x, floats[:1], floats[1:], ids, *rest)
            assert experts.error_of(out, x, ids, weights) < 0.002
        with pytest.raises(ContractError, match="weight1 must have shape"):
            call(first[0])

    on_ranks(run)


def refused(rule, function, *args, error=ContractError, **kwargs):
    with pytest.raises(error, match=rf"^npu_moe_distribute_\w+: .*{re.escape(rule)}"):
        function(*args, **kwargs)


def test_every_rank_raises_where_ranks_disagree(on_ranks):
    def run(rank):
        x, ids, _ = inputs_of(rank, 2 + rank)
        refused("global_bs=0 needs equal tokens on all ranks, not [2, 3]", dispatch, x, ids)
        refused("equal on all ranks, not [6, 8]", dispatch, x, ids, global_bs=6 + 2 * rank)
        mask = torch.arange(len(x)) < 2
        refused("x_active_mask needs equal", dispatch, x, ids, global_bs=6, x_active_mask=mask)

    on_ranks(run)


def test_broken_rules_are_named(on_ranks):
    def run(rank):
        x, ids, weights = inputs_of(rank, 2)
        refused("expert_ids must be torch.int32", dispatch, x, ids.long())
        refused("expert_ids must be from 0 to 11", dispatch, x, ids + EXPERTS)
        refused("must divide moe_expert_num", dispatch, x, ids, moe_expert_num=13)
        refused("ep_rank_id is", dispatch, x, ids, ep_rank_id=1 - rank)
        refused("ep_world_size is 4", dispatch, x, ids, ep_world_size=4)
        refused("global_bs must be 0, or", dispatch, x, ids, global_bs=2)
        refused("tokens must be from 1 to 256", dispatch, *inputs_of(rank, 257)[:2])
        refused("tokens must be from 1", dispatch, x[:0], ids[:0])
        refused("multiple of 32", dispatch, x[:, :8], ids)
        refused("at most 24 experts", dispatch, x, ids, moe_expert_num=50)
        refused("True before any False", dispatch, x, ids, x_active_mask=torch.arange(2) > 0)
        refused("quant_mode", dispatch, x, ids, quant_mode=1, error=NotEmulated)

        rows, _, handle, _, opaque, *_ = dispatch(x, ids)
        assert take_used() == {Waiver.MC2_RANKS}
        refused("scales must be torch.float32", combine, rows, ids, handle, opaque, weights.half())
        refused("expand_x must have shape", combine, rows[:-1], ids, handle, opaque, weights)
        refused("those of the dispatch", combine, rows, ids.flip(1), handle, opaque, weights)
        refused("as dispatch returned it", combine, rows, ids, handle, opaque * 0, weights)

    on_ranks(run, soc="a2")


@pytest.mark.releases("<0.12")
def test_repeated_experts_pass_where_start_up_draws_them(on_ranks):
    def run(rank):
        counts = dispatch(inputs_of(rank, 1)[0], torch.tensor([[0, 0, 7, 7]]).int())[3]
        assert counts[rank] == counts.sum() == 4
        assert Waiver.MC2_REPEATED_EXPERTS in take_used()

    on_ranks(run)


@pytest.mark.releases(">=0.12")
def test_repeated_experts_are_refused_elsewhere(on_ranks):
    ids = torch.tensor([[0, 0, 7, 8]]).int()
    on_ranks(lambda rank: refused("must be distinct", dispatch, inputs_of(rank, 1)[0], ids))


@pytest.mark.parametrize("version", ["", "_v2"])
def test_one_trace_serves_any_number_of_tokens(on_ranks, version):
    def run(rank):
        graphs, group = [], group_arguments()
        send = getattr(torch_npu, f"npu_moe_distribute_dispatch{version}")
        collect = getattr(torch_npu, f"npu_moe_distribute_combine{version}")

        def round_trip(x, ids, weights):
            sent = send(x, ids, **group)
            outputs = *sent, collect(sent[0], ids, sent[2], sent[4], weights, **group)
            return outputs, [(each.shape, each.dtype) for each in outputs]

        def backend(graph, example_inputs):
            graphs.append(graph)
            return graph

        compiled = torch.compile(round_trip, backend=backend, fullgraph=True)
        for tokens in (3, 7):
            inputs = inputs_of(rank, tokens)
            for each in inputs:
                torch._dynamo.mark_dynamic(each, 0)
            outputs, traced = compiled(*inputs)
            assert traced == [(each.shape, each.dtype) for each in outputs]
        assert len(graphs) == 1

    on_ranks(run)
