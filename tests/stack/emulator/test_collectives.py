import multiprocessing
import os
import re
import time
import traceback

import pytest
import torch
import torch.distributed as dist

from vllm_ascend_patches.emulator import collectives, launch, meter
from vllm_ascend_patches.emulator.collectives import CollectiveDeadlock, CollectiveMismatch
from vllm_ascend_patches.emulator.meter import Event
from vllm_ascend_patches.emulator.sides import WrongDeviceError


@pytest.fixture
def on_ranks(tmp_path):
    """Runs `body(rank)` in forked ranks, which must all exit cleanly."""

    def run(size, body):
        context = multiprocessing.get_context("fork")
        finished = context.Barrier(size)

        def main(rank):
            torch.npu.set_device(rank)
            store = f"file://{tmp_path}/store"
            dist.init_process_group("hccl", init_method=store, rank=rank, world_size=size)
            try:
                body(rank)
            except BaseException:
                traceback.print_exc()
                finished.abort()
            finished.wait()

        ranks = [context.Process(target=main, args=[rank]) for rank in range(size)]
        for process in ranks:
            process.start()
        deadline = time.monotonic() + 90
        for process in ranks:
            process.join(deadline - time.monotonic())
            process.kill()
        assert [process.exitcode for process in ranks] == [0] * size

    return run


def npu(values, dtype=torch.float32):
    return torch.tensor(values, dtype=dtype, device="npu")


def empty(*shape, dtype=torch.float32):
    return torch.full(shape, -1, dtype=dtype, device="npu")


def values(tensors):
    return [tensor.tolist() for tensor in tensors]


def all_reduce(rank):
    for dtype in (torch.float32, torch.bfloat16, torch.int32):
        total, largest = npu([rank, 1], dtype), npu([rank, -rank], dtype)
        dist.all_reduce(total)
        dist.all_reduce(largest, dist.ReduceOp.MAX, async_op=True).wait()
        assert values([total, largest]) == [[3, 3], [2, 0]]


def reduce(rank):
    x = npu([rank + 1])
    dist.reduce(x, dst=1)
    assert x.item() == [1, 6, 3][rank]


def all_gather(rank):
    stacked, uneven = empty(3, 1, 2), [empty(n) for n in range(3)]
    dist.all_gather_into_tensor(stacked, npu([[rank, 9]]))
    dist.all_gather(uneven, npu([rank] * rank))
    assert stacked.tolist() == [[[0, 9]], [[1, 9]], [[2, 9]]]
    assert values(uneven) == [[], [1], [2, 2]]


def reduce_scatter(rank):
    even, uneven = empty(1, 2), empty(rank)
    dist.reduce_scatter_tensor(even, npu([[0, rank], [1, rank], [2, rank]]))
    dist.reduce_scatter(uneven, [npu([rank + n] * n) for n in range(3)])
    assert values([even, uneven]) == [[[3 * rank, 3]], [3 + 3 * rank] * rank]


def all_to_all(rank):
    even, uneven, listed = empty(3), empty(3 * rank, 1), [empty(rank) for _ in range(3)]
    dist.all_to_all_single(even, npu([rank, 10 + rank, 20 + rank]))
    dist.all_to_all_single(uneven, npu([[rank]] * 3), [rank] * 3, [0, 1, 2])
    dist.all_to_all(listed, [npu([rank] * n) for n in range(3)])
    assert even.tolist() == [10 * rank + peer for peer in range(3)]
    assert uneven.tolist() == [[peer] for peer in range(3) for _ in range(rank)]
    assert values(listed) == [[peer] * rank for peer in range(3)]


def broadcast(rank):
    x = npu([[rank, 7], [rank, 7]])
    dist.broadcast(x[:, 0], src=2)
    assert x.tolist() == [[2, 7], [2, 7]]


def gather_and_scatter(rank):
    parts, back = [empty(1) for _ in range(3)] if rank == 1 else None, empty(1)
    dist.gather(npu([rank]), parts, dst=1)
    dist.scatter(back, parts and parts[::-1], src=1)
    assert back.item() == 2 - rank


def send_and_receive(rank):
    received = empty(1)
    ring = [
        dist.P2POp(dist.isend, npu([rank]), (rank + 1) % 3),
        dist.P2POp(dist.irecv, received, (rank - 1) % 3),
    ]
    for work in dist.batch_isend_irecv(ring):
        work.wait()
    assert received.item() == (rank - 1) % 3


def objects_and_barrier(rank):
    for group in (None, dist.new_group(backend="gloo")):
        gathered = [None] * 3
        dist.all_gather_object(gathered, "x" * rank, group)
        dist.barrier(group)
        assert gathered == ["", "x", "xx"]


@pytest.mark.parametrize(
    "check",
    [
        all_reduce,
        reduce,
        all_gather,
        reduce_scatter,
        all_to_all,
        broadcast,
        gather_and_scatter,
        send_and_receive,
        objects_and_barrier,
    ],
)
def test_results(on_ranks, check):
    def body(rank):
        check(rank)
        with torch.inference_mode(), meter.recording():
            check(rank)

    on_ranks(3, body)


MISMATCHES = {
    "kind": (
        lambda rank: dist.broadcast(empty(2), 0) if rank else dist.all_reduce(empty(2)),
        r"rank 0 .* all_reduce of float32\[2\]\n.*rank 1 .* broadcast of float32\[2\]",
    ),
    "dtype": (
        lambda rank: dist.all_reduce(empty(2, dtype=[torch.float16, torch.bfloat16][rank])),
        r"rank 0 .* of float16\[2\]\n.*rank 1 .* of bfloat16\[2\]",
    ),
    "size": (
        lambda rank: dist.all_gather_into_tensor(empty(2 + 2 * rank, 4), empty(1 + rank, 4)),
        r"rank 0 .* all_gather of float32\[1, 4\]\n.*rank 1 .* all_gather of float32\[2, 4\]",
    ),
    "splits": (
        lambda rank: dist.all_to_all_single(empty(3), empty(3), [1, 2], [1, 2]),
        "sends 2 elements, the second expects 1",
    ),
    "root": (lambda rank: dist.broadcast(empty(2), rank), "sends 2 elements.* expects 0"),
}


@pytest.mark.parametrize(("enter", "message"), MISMATCHES.values(), ids=MISMATCHES)
def test_a_mismatch_names_both_collectives_on_every_rank(on_ranks, enter, message):
    def body(rank):
        with pytest.raises(CollectiveMismatch, match=message):
            enter(rank)

    on_ranks(2, body)


def test_a_fused_operator_is_one_collective_under_its_own_name(on_ranks):
    def body(rank):
        name = dist.group.WORLD._get_backend(torch.device("npu")).get_hccl_comm_name(rank)
        group = collectives.group_named(name)

        def swap_twice(operator):
            with collectives.fused(operator, group):
                for size in (2, 4):
                    dist.all_to_all_single(empty(size), empty(size), group=group)

        with meter.recording() as events:
            swap_twice("dispatch")
        assert events == [Event("collective", "dispatch", (0, 1), True, 24)]
        with pytest.raises(CollectiveMismatch, match=r"dispatch.*\n.*combine"):
            swap_twice(["dispatch", "combine"][rank])

    on_ranks(2, body)


def test_a_deadlock_across_groups_lists_every_rank(on_ranks, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv(launch.TRACE_VARIABLE, str(tmp_path / "trace"))
    report = (
        r"Ranks wait for each other:\n"
        r"  rank 0 .* all_reduce of int64\[1\] on the CPU group \[0, 1\]\n"
        r"  rank 1 .* all_gather of float32\[1\] on the device group \[0, 1, 2\]\n"
        r"  rank 2 .* all_gather"
    )

    def body(rank):
        on_cpu = dist.new_group([0, 1], backend="gloo")
        dist.barrier()
        with pytest.raises(CollectiveDeadlock):  # noqa: PT012
            if rank == 0:
                dist.all_reduce(torch.tensor([1]), group=on_cpu)
            dist.all_gather_into_tensor(empty(3), empty(1))

    on_ranks(3, body)
    assert re.search(f"CollectiveDeadlock: {report}", capfd.readouterr().err)
    last = [events[-1] for events in meter.read_trace(tmp_path / "trace").values()]
    assert [event.name for event in last] == ["CollectiveDeadlock"] * 3
    assert any(re.match(report, event.message) for event in last)


def test_a_deadlock_with_a_stateless_group_is_found(on_ranks, tmp_path):
    def body(rank):
        # Like vLLM's group of engine cores: it has a store of its own, and torch does not list it.
        gloo = dist.ProcessGroupGloo(dist.FileStore(str(tmp_path / "own"), 2), rank, 2)
        stateless = dist.ProcessGroup(rank, 2)
        stateless._register_backend(torch.device("cpu"), dist.ProcessGroup.BackendType.GLOO, gloo)
        with pytest.raises(CollectiveDeadlock, match=r"each other.*\n.*CPU group.*\n.*device"):
            [stateless, dist.group.WORLD][rank].allreduce([[torch.ones(1), npu([1])][rank]])

    on_ranks(2, body)


def test_a_chain_of_ranks_behind_a_slow_one_is_no_deadlock(on_ranks):
    def body(rank):
        first, second = dist.new_group([0, 1]), dist.new_group([1, 2])
        x = npu([1])
        if rank == 0:
            time.sleep(2)
        if rank < 2:
            dist.all_reduce(x, group=first)
        if rank > 0:
            dist.all_reduce(x, group=second)
        assert x.item() == [2, 3, 3][rank]

    on_ranks(3, body)


def test_a_large_group_works_in_inference_mode(on_ranks):
    @torch.inference_mode()
    def body(rank):
        total = npu([rank])
        dist.all_reduce(total)
        assert total.item() == 10

    on_ranks(5, body)


def test_a_large_group_swaps_short_and_long_messages_of_uneven_sizes(on_ranks):
    def body(rank):
        for width in (1, 20_000):
            sizes = [(rank + peer) % 3 * width for peer in range(5)]
            sent = torch.cat([npu([10 * rank + peer] * size) for peer, size in enumerate(sizes)])
            received = empty(sum(sizes))
            dist.all_to_all_single(received, sent, sizes, sizes)
            expected = [[10 * peer + rank] * size for peer, size in enumerate(sizes)]
            assert values(received.split(sizes)) == expected

    on_ranks(5, body)


@pytest.mark.parametrize("astray", [0, 4])
def test_each_rank_of_a_large_group_learns_of_a_deadlock(on_ranks, astray):
    def body(rank):
        other = dist.new_group(list(range(5)))
        with pytest.raises(CollectiveDeadlock, match="Ranks wait for each other"):
            dist.all_reduce(empty(1), group=other if rank == astray else None)

    on_ranks(5, body)


def test_a_rank_that_never_comes_meets_the_time_limit(on_ranks):
    def body(rank):
        os.environ[launch.TIMEOUT_VARIABLE] = "1"
        if rank == 0:
            with pytest.raises(CollectiveDeadlock, match=r"1 s.*\n.*barrier.*\n.*in no collective"):
                dist.barrier()

    on_ranks(2, body)


def test_the_trace_has_each_ranks_events(on_ranks, tmp_path, monkeypatch):
    monkeypatch.setenv(launch.TRACE_VARIABLE, str(tmp_path / "trace"))

    def body(rank):
        on_device, on_cpu = dist.new_group([0, 2]), dist.new_group([1, 2], backend="gloo")
        if rank != 1:
            dist.all_reduce(empty(3), group=on_device)
        if rank != 0:
            dist.broadcast(torch.ones(1), src=2, group=on_cpu)
        if rank == 0:
            empty(1).item()

    on_ranks(3, body)
    reduced = Event("collective", "all_reduce", (0, 2), True, 12)
    assert meter.read_trace(tmp_path / "trace") == {
        0: [reduced, Event("host-read", "item")],
        1: [Event("collective", "broadcast", (1, 2), False, 0)],
        2: [reduced, Event("collective", "broadcast", (1, 2), False, 4)],
    }


def test_traced_collectives_work_count_and_replay(on_ranks):
    @torch.compile(backend="eager", fullgraph=True)
    def layer(x):
        gathered = torch.empty(2, device=x.device)
        dist.all_gather_into_tensor(gathered, x * 2, group=dist.group.WORLD)
        dist.all_reduce(gathered, dist.ReduceOp.MAX, group=dist.group.WORLD)
        return gathered + 1

    def body(rank):
        x, graph = npu([rank]), torch.npu.NPUGraph()
        assert layer(x).tolist() == [1, 3]
        with meter.recording() as events:
            with torch.npu.graph(graph):
                output = layer(x)
            x += 10
            graph.replay()
        assert output.tolist() == [21, 23]
        assert [event.name for event in events] == ["graph", "all_gather", "all_reduce"] * 2

    on_ranks(2, body)


def test_ranks_that_replay_graphs_of_different_sizes_mismatch(on_ranks):
    def body(rank):
        graphs = [torch.npu.NPUGraph(), torch.npu.NPUGraph()]
        for graph, size in zip(graphs, (4, 8)):
            with torch.npu.graph(graph):
                dist.all_reduce(empty(size))
        with pytest.raises(CollectiveMismatch, match=r"\[4\]\n.*\[8\]"):
            graphs[rank].replay()

    on_ranks(2, body)


def test_a_group_takes_only_the_tensors_of_its_side(on_ranks):
    def body(rank):
        on_host = dist.new_group(backend="gloo")
        with pytest.raises(WrongDeviceError, match="on the host, but is sent over the device"):
            dist.all_reduce(torch.ones(1))
        with pytest.raises(WrongDeviceError, match="on the device, but is sent over the CPU"):
            dist.all_reduce(npu([1]), group=on_host)
        objects = [None, None]
        dist.all_gather_object(objects, rank)
        assert objects == [0, 1]

    on_ranks(2, body)
