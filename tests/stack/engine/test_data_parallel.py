"""Data-parallel ranks with unequal loads, offline, through the whole engine."""

import pytest

from vllm_ascend_patches.emulator import meter
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.runner import run

slow = pytest.mark.slow
BUSY = [Request(5, 12), Request(11, 12), Request(60, 12)]
# Together they are over max_num_batched_tokens, which routing takes for a limit in graph mode.
LONG = [Request(100, 3)]
PLACEHOLDER = [Request(1, 1)]
LAYOUTS = {"DP2xTP2": (2, [BUSY, LONG]), "DP4": (1, [BUSY, LONG, PLACEHOLDER, [Request(3, 6)]])}


def per_step(outcome, rank):
    """The events of each forward pass, split at the DP metadata sync on the CPU group."""
    steps = [[]]
    for event in outcome.events[rank]:
        if event.kind == "collective" and not event.on_device:
            steps.append([])
        else:
            steps[-1].append(event)
    return [step for step in steps if any(event.kind == "operator" for event in step)]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("eager", "expert_parallel"),
    [
        pytest.param(True, True, marks=[slow, pytest.mark.releases("<0.10")]),
        pytest.param(True, False, marks=[slow, pytest.mark.releases("<0.10")]),
        pytest.param(False, True, marks=[slow, pytest.mark.releases("<0.10.1")]),
        pytest.param(False, False, marks=[slow, pytest.mark.releases("<0.10.1")]),
    ],
)
def test_tokens_are_exchanged(layout, eager, expert_parallel):
    tp, requests = LAYOUTS[layout]
    experiment = tiny(
        "qwen3_moe", tp=tp, expert_parallel=expert_parallel, eager=eager, requests=requests
    )
    outcome = run(experiment, "default")
    assert outcome.verdict == "right", outcome.log
    for rank in outcome.events:
        steps = per_step(outcome, rank)
        data_parallel = tuple(range(rank % tp, experiment.launch.ranks, tp))
        for step in steps:
            exchange = [e for e in step if e.kind == "collective" and e.ranks == data_parallel]
            assert len(exchange) == 2 * 2  # two a layer
            first, last = step.index(exchange[0]), len(step) - step[::-1].index(exchange[-1])
            assert not [e for e in step[first:last] if e.kind == "host-read"]
        replaying = [step for step in steps if any(event.kind == "replay" for event in step)]
        assert len(replaying) == 0 if eager else len(replaying) >= 10


@pytest.mark.releases("<0.10")
@pytest.mark.parametrize(
    ("experiment", "syncs"),
    [
        (tiny("qwen3_moe", eager=False, requests=[BUSY, PLACEHOLDER]), 1),
        (tiny("deepseek_v3", requests=[BUSY, PLACEHOLDER]), 1),
        (tiny("deepseek_v3", expert_parallel=True, requests=[BUSY, PLACEHOLDER]), 1),
        # Outside the triggers of the DP patches, so as on stock.
        (tiny("deepseek_v3", tp=2, expert_parallel=True, requests=[BUSY, PLACEHOLDER]), 2),
    ],
    ids=str,
)
def test_busy_and_idle_ranks_share_their_counts_once_a_step(experiment, syncs):
    outcome = run(experiment, "default")
    assert outcome.verdict == "right", outcome.log
    steps = len(per_step(outcome, 0))
    on_host = [e for e in outcome.events[0] if e.kind == "collective" and not e.on_device]
    assert steps >= 12
    assert len(on_host) // steps == syncs


@slow
@pytest.mark.releases("<0.10")
@pytest.mark.parametrize("model", ["qwen2_moe", "mixtral"])
def test_other_models_on_vllms_layer(model):
    experiment = tiny(model, tp=2, expert_parallel=True, eager=False, requests=[BUSY, LONG])
    assert run(experiment, "default").verdict == "right"


@slow
@pytest.mark.parametrize(
    "experiment",
    [
        pytest.param(tiny("qwen3_moe", tp=2, eager=False), marks=pytest.mark.releases("<0.10.1")),
        pytest.param(tiny("qwen3_moe", tp=2), marks=pytest.mark.releases("==0.10.1")),
    ],
    ids=str,
)
def test_without_data_parallelism_nothing_changes(experiment):
    stock, patched = run(experiment, "none"), run(experiment, "default")
    assert stock.verdict == "right"
    assert (patched.answers, patched.events) == (stock.answers, stock.events)


def sync_every_pair_of_flags(worker):
    """Rank 0 and rank 1 take each pair of values for each flag, and unequal counts."""
    runner, results = worker.model_runner, []
    for pair in [(False, False), (False, True), (True, False), (True, True)]:
        own = pair[runner.dp_rank]
        with meter.recording() as events:
            prefill = runner._sync_metadata_across_dp(3 + 600 * runner.dp_rank, own, True)
        exchange = runner._select_moe_comm_method(prefill[0])
        dbo = runner._sync_metadata_across_dp(1, False, own)
        sent = [(event.kind, event.on_device) for event in events]
        results.append((pair, prefill[1].tolist(), prefill[2:], dbo[2:], exchange, sent))
    return results, worker.model_config.enforce_eager


def count_a_steps_collectives(worker):
    with meter.recording() as events:
        worker.model_runner._dummy_run(4)
    return [(event.name, event.on_device) for event in events if event.kind == "collective"]


@pytest.mark.releases("==0.10.1")
def test_eager_ranks_agree_on_each_flag():
    experiment = tiny(
        "qwen3_moe", requests=[LONG, PLACEHOLDER], probe=f"{__name__}:sync_every_pair_of_flags"
    )
    outcome = run(experiment, "default")
    assert outcome.verdict == "right", outcome.log
    for worker in outcome.workers:
        results, still_eager = worker["probe"]
        assert still_eager
        for pair, counts, prefill, dbo, exchange, sent in results:
            assert counts == [3, 603]
            assert (prefill, dbo) == ([any(pair), True], [False, all(pair)])
            assert exchange == "allgather"  # the busier rank is over MC2's 512 tokens
            assert sent == [["collective", False]]


@slow
@pytest.mark.releases("==0.10.1")
def test_the_sync_adds_no_collective():
    probe = f"{__name__}:count_a_steps_collectives"
    experiment = tiny("qwen3_moe", expert_parallel=True, requests=[LONG, LONG], probe=probe)
    stock, patched = run(experiment, "none"), run(experiment, "default")
    assert stock.verdict == patched.verdict == "right"
    assert patched.workers[0]["probe"] == stock.workers[0]["probe"]


@slow
@pytest.mark.releases("==0.10.1")
@pytest.mark.usefixtures("sixteen_ranks")
def test_sixteen_eager_ranks_choose_one_exchange():
    requests = [[Request(9, 2)] * 2, [Request(5, 5)]]
    experiment = tiny(
        "qwen3_moe",
        tp=8,
        expert_parallel=True,
        requests=requests,
        options={"max-num-seqs": 1},
    )
    assert run(experiment, "none").verdict == "hang"
    patched = run(experiment, "default")
    assert patched.verdict == "right", patched.log
    assert patched.exchanges == {"mc2", "all-to-all"}
