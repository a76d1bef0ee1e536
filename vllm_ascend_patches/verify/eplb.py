"""Turns a launch into one with expert load balancing."""

from __future__ import annotations

import random
from dataclasses import replace
from typing import Any

from vllm_ascend_patches.eplb import map_file
from vllm_ascend_patches.eplb.placement import even_placement
from vllm_ascend_patches.verify.case import Launch

MAP = "map.json"
HELD_EXPERTS = f"{__name__}:held_experts"  # a probe


def _configured(launch: Launch, **settings: Any) -> Launch:
    settings = {**launch.engine_args.get("additional_config", {}), **settings}
    engine_args = {**launch.engine_args, "additional_config": settings}
    return replace(launch, expert_parallel=True, engine_args=engine_args)


def rebalancing(launch: Launch, **settings: Any) -> Launch:
    """A cycle takes three steps, and one more for each MoE layer."""
    cycle = {"dynamic_eplb": True, "num_iterations_eplb_update": 2, "num_wait_worker_iterations": 1}
    launch = replace(launch, variables={**launch.variables, "DYNAMIC_EPLB": "true"})
    return _configured(launch, **{**cycle, **settings})


def recording(launch: Launch, path: str, **settings: Any) -> Launch:
    launch = replace(launch, variables={**launch.variables, "EXPERT_MAP_RECORD": "true"})
    return rebalancing(launch, dynamic_eplb=False, expert_map_record_path=path, **settings)


def with_map(launch: Launch, data: bytes) -> Launch:
    return _configured(replace(launch, files={**launch.files, MAP: data}), expert_map_path=MAP)


def shuffled_map(ranks: int, redundant: int = 0, layers: int = 2, experts: int = 16) -> bytes:
    even = even_placement(experts, redundant, ranks)
    orders = [random.Random(layer).sample(range(experts), experts) for layer in range(layers)]
    return map_file.dumps([[[order[n] for n in held] for held in even] for order in orders])


def held_experts(worker: Any) -> list[list[int]]:
    """The worker's logical experts, by MoE layer and slot."""
    layers = [each for each in worker.model_runner.model.modules() if hasattr(each, "log2phy")]
    maps = [layer.expert_map.tolist() for layer in layers]
    return [[slots.index(slot) for slot in range(max(slots) + 1)] for slots in maps]
