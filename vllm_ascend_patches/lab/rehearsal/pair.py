"""Shrinks a prefill server and a decode server so that they still fit each other."""

from __future__ import annotations

from dataclasses import replace

from vllm_ascend_patches.launch import transfer
from vllm_ascend_patches.launch.differences import Differences
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.shrink import fewer_ranks, shrink_flags
from vllm_ascend_patches.launch.shrink_model import shrink_model

_FEW_RANKS = 4  # of a derived side, unless its TP size is larger


def shrink_pair(real: Launch, peer: Launch | None, differences: Differences) -> list[Launch]:
    """Without `peer`, the other side is derived."""
    other = peer or _derived(real, differences)
    widest = max(real, other, key=lambda each: each.tp)
    checkpoint = shrink_model(widest, fewer_ranks(widest), differences)
    small, theirs = shrink_flags(real, differences), Differences()
    small_other = shrink_flags(other, theirs)
    if peer:
        differences.changed += [f"{transfer.side(peer)} side: {each}" for each in theirs.changed]
    shrunk = [(real, small), (peer or transfer.other_side(real), small_other)]
    fitted = [replace(each, checkpoint=checkpoint) for each in (small, small_other)]
    return [_redeclared(each, shrunk) for each in fitted]


def _derived(real: Launch, differences: Differences) -> Launch:
    whole = transfer.other_side(real)
    dp = min(whole.dp, max(1, _FEW_RANKS // (whole.tp * whole.pp)), 2)
    other = replace(whole, options={**whole.options, "data-parallel-size": dp})
    side = transfer.side(other)
    differences.changed.append(f"a {side} side in eager mode, with {other.layout}")
    differences.unchecked.append(f"your own {side} side: give both commands with --script")
    return other


def _redeclared(launch: Launch, shrunk: list[tuple[Launch, Launch]]) -> Launch:
    """A declared size follows its side. One that was wrong stays so."""
    for real, small in shrunk:
        side, before, after = str(transfer.side(real)), *map(transfer.own_sizes, (real, small))
        declared = transfer.declared_sizes(launch, side)
        if true := {name: after[name] for name, size in declared.items() if size == before[name]}:
            launch = transfer.with_declared_sizes(launch, side, true)
    return launch
