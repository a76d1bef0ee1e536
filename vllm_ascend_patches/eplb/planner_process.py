"""Brings the patches to the planner's process, which loads no plugins when it is spawned."""

from __future__ import annotations

from typing import Any, Callable

from vllm_ascend_patches import apply

CONSTRUCTOR = "vllm_ascend.eplb.core.eplb_worker:EplbProcess.__init__"


class _AppliesPatchesWhenUnpickled:
    def __reduce__(self) -> tuple[Callable[[], None], tuple[()]]:
        return apply, ()


def carry_patches(original: Callable[..., None], planner: Any, *args: Any, **kwargs: Any) -> None:
    """Wraps CONSTRUCTOR. A spawned planner unpickles this object before it runs any of it."""
    original(planner, *args, **kwargs)
    planner.ascend_patches = _AppliesPatchesWhenUnpickled()
