"""Upstream: the runner takes each KV-cache group to have a layer on this pipeline stage.
Right: a stage may have none. It still keeps that group's place in the scheduler's block lists.
Fix: give such a group an attention group without layers.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from vllm_ascend_patches.runtime.hooks import after


@after("runner.initialize_attn_backend")
def fill_empty_groups(runner: Any) -> None:
    others = [each for groups in runner.attn_groups for each in groups]
    for number, groups in enumerate(runner.attn_groups):
        if others and not groups:
            groups.append(replace(others[0], layer_names=[], kv_cache_group_id=number))
