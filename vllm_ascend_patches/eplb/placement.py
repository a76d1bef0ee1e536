"""Where one layer's experts live: for each rank, the logical expert in each of its slots."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

Placement = Sequence[Sequence[int]]


def even_placement(experts: int, redundant: int, ranks: int) -> list[list[int]]:
    """Each rank holds its usual run of experts, and replicas of those that follow it."""
    slots, left_over = divmod(experts + redundant, ranks)
    if left_over or not experts / ranks <= slots <= experts:
        least, most = -experts % ranks, experts * (ranks - 1)
        raise ValueError(
            f"EPLB needs the same number of slots on every rank, each for another expert, but "
            f"{experts} experts and {redundant} redundant ones do not fit {ranks} ranks that way. "
            f"Set init_redundancy_expert to {least} plus a multiple of {ranks}, at most {most}."
        )
    return [
        [(rank * experts // ranks + slot) % experts for slot in range(slots)]
        for rank in range(ranks)
    ]


def expert_map(placement: Placement, rank: int, experts: int) -> list[int]:
    """For each logical expert its slot on this rank, or -1."""
    slots = {expert: slot for slot, expert in enumerate(placement[rank])}
    return [slots.get(expert, -1) for expert in range(experts)]


def log2phy(placement: Placement, rank: int, experts: int) -> list[int]:
    """For each logical expert the replica that this rank sends to: its own, if it has one."""
    replicas: list[dict[int, int]] = [{} for _ in range(experts)]
    for holder, held in enumerate(placement):
        for slot, expert in enumerate(held):
            replicas[expert][holder] = holder * len(held) + slot
    return [each.get(rank, [*each.values()][rank % len(each)]) for each in replicas]


def find_flaw(placement: Placement, experts: int, slots: int, first_device: int = 0) -> str | None:
    """Why no layer could serve from this placement, if none could."""
    for device, held in enumerate(placement, first_device):
        if len(held) != slots:
            return f"device {device} has {len(held)} slots, where the others have {slots}"
        for expert, count in Counter(held).items():
            if not 0 <= expert < experts:
                return f"device {device} holds unknown expert {expert} (ids are 0 to {experts - 1})"
            if count > 1:
                return f"device {device} holds expert {expert} more than once"
    missing = sorted(set(range(experts)).difference(*placement))
    if missing:
        others = f" and {len(missing) - 1} more are" if missing[1:] else " is"
        return f"expert {missing[0]}{others} missing from every device"
    return None
