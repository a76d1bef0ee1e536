"""One thing that a launch has or lacks."""

from __future__ import annotations

from typing import Callable, NamedTuple

from vllm_ascend_patches.launch.model import Launch

DEEPSEEK = ("deepseek_v2", "deepseek_v3", "kimi_k2")


class Feature(NamedTuple):
    words: str
    is_in: Callable[[Launch], object]
