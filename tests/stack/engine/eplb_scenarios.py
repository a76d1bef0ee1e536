"""Probes for test_eplb_driven.py. Each runs in every worker and returns what it measured."""

import functools
import itertools
import os
import random
import threading
from pathlib import Path

import torch
import torch.distributed as dist
from eplb_driver import Driver


def scenario(function, call=0):
    """By default it runs before the requests, which then meet the placement that it leaves."""
    calls = itertools.count()

    @functools.wraps(function)
    @torch.inference_mode()
    def probe(worker):
        if next(calls) != call:
            return None
        driver = Driver(worker)
        return {**function(driver), "error": driver.error, "steps": driver.steps}

    return probe


def _swap_in(layers):
    def rebalance(table, load):
        for layer in layers:
            first, second = table[layer, 0].tolist(), table[layer, 1].tolist()
            a = next(slot for slot, expert in enumerate(first) if expert not in second)
            b = next(slot for slot, expert in enumerate(second) if expert not in first)
            table[layer, 0, a], table[layer, 1, b] = second[b], first[a]
        return 1, None, table

    return rebalance


def _changed_layers(driver, load=0):
    before = driver.placements()
    driver.cycle(load)
    return [n for n, (old, new) in enumerate(zip(before, driver.placements())) if old != new]


def _under_policies(driver, policies):
    shares, moved = {}, {}
    for policy in policies:
        driver.use_policy(policy)
        moved[policy] = _changed_layers(driver, "even") + _changed_layers(driver, "one-hot")
        driver.use_policy(1, _gather_busiest)
        driver.cycle("even")
        driver.use_policy(policy)
        shares[policy] = driver.cycle(0), driver.cycle(0)
    return {"shares": shares, "moved": moved}


def _gather_busiest(table, load):
    """Back to runs of neighbouring experts, with those that stay on a rank in their slots."""
    experts, (ranks, slots) = int(table.max()) + 1, table.shape[1:]
    for layer in table:
        for rank, held in enumerate(layer):
            wanted = {(rank * experts // ranks + slot) % experts for slot in range(slots)}
            arriving = sorted(wanted - set(held.tolist()))
            held.copy_(torch.tensor([n if n in wanted else arriving.pop() for n in held.tolist()]))
    return 1, None, table


@scenario
def plain_policies(driver):
    return _under_policies(driver, [0, 1, 2])


@scenario
def compiled_policy(driver):
    return _under_policies(driver, [3])


@functools.partial(scenario, call=1)  # after the requests, where the test sets the time limit
def hundred_cycles(driver):
    moves, memory = 0, []
    for cycle in range(100):
        moves += bool(_changed_layers(driver, 5 * cycle))
        if cycle in (19, 99):
            memory.append(driver.memory())
    return {"moves": moves, "memory": memory}


def _spoiling(value):
    def rebalance(table, load):
        table = _swap_in([0, 1])(table, load)[2].to(torch.as_tensor(value).dtype)
        table[0, 1, -1] = value
        return 1, None, table

    return rebalance


def _swap_at_random(table, load):
    return _swap_in([random.randrange(2)])(table, load)


def _raising(table, load):
    table.zero_()
    raise RuntimeError("no luck")


def _refusal(update, shape):
    try:
        update(0, torch.zeros(shape, dtype=torch.int32))
    except ValueError as error:
        return str(error)
    return "accepted"


@scenario
def failures(driver):
    policies = {
        "only the last layer": _swap_in([1]),
        "raises": _raising,
        "returns nothing": lambda table, load: None,
        "wrong shape": lambda table, load: (1, None, table[:, :, 1:]),
        "unknown expert": _spoiling(16),
        "empty slot": _spoiling(-1),
        "fraction": _spoiling(2.5),
        "loses experts": lambda table, load: (1, None, table[:, :1].expand_as(table)),
        "within a rank": lambda table, load: (1, None, table.roll(1, 2)),
        "ranks disagree": _swap_in([dist.get_rank() % 2]),
        "random": _swap_at_random,
    }
    changed = {}
    for name, rebalance in policies.items():
        driver.use_policy(2, rebalance)
        changed[name] = [_changed_layers(driver), _changed_layers(driver)]

    driver.use_policy(1, _swap_in([]))
    costs = driver.cost_of_cycle()
    adaptor = driver.updator.adaptor
    refusals = {
        shape: [
            _refusal(adaptor.do_update_expert_map, shape),
            _refusal(adaptor.do_update_log2phy_map, shape),
        ]
        for shape in [(17,), (15,), (1,), (1, 16), ()]
    }
    driver.check_slots()

    driver.use_policy(1, _swap_in([0, 1]))
    if dist.get_rank() == 1:
        # A real model's plan is longer than a pipe's buffer, so a death can leave half a message.
        pipe = driver.updator.eplb_process.block_update_q._writer
        os.write(pipe.fileno(), (1000).to_bytes(4, "big") + b"half")
        driver.updator.process.kill()
    changed["dies"] = [_changed_layers(driver), _changed_layers(driver)]
    return {"changed": changed, "costs": costs, "refusals": refusals}


@scenario
def recording(driver):
    """Another thread reads the file all the while, as a server that is starting might."""
    file, seen, done = Path(driver.updator.expert_map_record_path), set(), threading.Event()
    given = file.read_bytes()

    def watch():
        while not done.wait(0.0005):
            seen.add(file.read_bytes())

    watcher = threading.Thread(target=watch)
    watcher.start()
    with file.open("rb") as opened_before:
        changed = [_changed_layers(driver, "one-hot") for _ in range(3)]
        done.set()
        watcher.join()
        seen_by_early_reader = opened_before.read()
    dist.barrier()
    return {
        "given": given,
        "seen by an early reader": seen_by_early_reader,
        "seen": seen,
        "recorded": file.read_bytes(),
        "changed": changed,
        "files": [each.name for each in Path().glob("*.json")],
    }
