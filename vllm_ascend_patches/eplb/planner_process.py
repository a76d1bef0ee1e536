"""Brings the patches to the planner's process, which loads no plugins when it is spawned."""

from __future__ import annotations

from typing import Any, Callable

from vllm_ascend_patches import apply
from vllm_ascend_patches.runtime.hooks import after
from vllm_ascend_patches.runtime.state import State


class _AppliesPatchesWhenUnpickled:
    def __reduce__(self) -> tuple[Callable[[], None], tuple[()]]:
        return apply, ()


_CARRIER = State[_AppliesPatchesWhenUnpickled](__name__, "carrier")


@after("eplb_process.__init__")
def carry_patches(process: Any) -> None:
    """A spawned planner unpickles this object before it runs any of it."""
    _CARRIER.set(process, _AppliesPatchesWhenUnpickled())
