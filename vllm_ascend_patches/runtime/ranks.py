"""Compares the ranks' plans through torch's store.

Not by a collective: a rank without this package would not join it, and all would hang.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

_MOST_NAMED = 16


def _store() -> Any:
    from torch.distributed import distributed_c10d

    return distributed_c10d._get_default_store()


def publish(plan: str) -> None:
    from torch.distributed import get_rank

    _store().set(f"vllm_ascend_patches/{get_rank()}", plan)


def differing(plan: str, ranks: Sequence[int]) -> str:
    """Says which ranks have another plan. They must have met since each published its own."""
    store, others = _store(), dict[str, list[int]]()
    for rank in ranks:
        key = f"vllm_ascend_patches/{rank}"
        theirs = store.get(key).decode() if store.check([key]) else "no patches"
        if theirs != plan:
            others.setdefault(theirs, []).append(rank)
    return "; ".join(f"{_listed(those)} {theirs}" for theirs, those in others.items())


def _listed(ranks: Sequence[int]) -> str:
    if len(ranks) == 1:
        return f"rank {ranks[0]} has"
    more = f" and {len(ranks) - _MOST_NAMED} more" if len(ranks) > _MOST_NAMED else ""
    return f"ranks {', '.join(map(str, ranks[:_MOST_NAMED]))}{more} have"


def has_experts(settings: Mapping[str, Any]) -> bool:
    """Each family of models has a name of its own for the number of experts."""
    return any(
        has_experts(value) if isinstance(value, dict) else "expert" in str(name) and bool(value)
        for name, value in settings.items()
    )
