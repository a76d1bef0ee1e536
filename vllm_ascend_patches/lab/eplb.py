"""Turns an experiment into one with expert load balancing."""

from __future__ import annotations

import random
from typing import Any

from vllm_ascend_patches.eplb import map_file
from vllm_ascend_patches.eplb.placement import even_placement
from vllm_ascend_patches.lab.experiment import Experiment
from vllm_ascend_patches.plan.installation import is_release

MAP = "map.json"
HELD_EXPERTS = f"{__name__}:held_experts"  # a probe


def _configured(experiment: Experiment, **settings: Any) -> Experiment:
    settings = {**experiment.launch.settings("additional-config"), **settings}
    return experiment.but(expert_parallel=True, options={"additional-config": settings})


def rebalancing(experiment: Experiment, **settings: Any) -> Experiment:
    """A cycle takes three steps, and one more for each MoE layer."""
    cycle = {"dynamic_eplb": True, "num_iterations_eplb_update": 2, "num_wait_worker_iterations": 1}
    return _configured(experiment.but(variables={"DYNAMIC_EPLB": "true"}), **{**cycle, **settings})


def recording(experiment: Experiment, path: str, **settings: Any) -> Experiment:
    experiment = experiment.but(variables={"EXPERT_MAP_RECORD": "true"})
    return rebalancing(
        experiment, **{"dynamic_eplb": False, **settings}, expert_map_record_path=path
    )


def with_map(experiment: Experiment, data: bytes) -> Experiment:
    return _configured(experiment.but(files={**experiment.files, MAP: data}), expert_map_path=MAP)


def shuffled_map(ranks: int, redundant: int = 0, layers: int = 2, experts: int = 16) -> bytes:
    even = even_placement(experts, redundant, ranks)
    orders = [random.Random(layer).sample(range(experts), experts) for layer in range(layers)]
    return map_file.dumps([[[order[n] for n in held] for held in even] for order in orders])


def held_experts(worker: Any) -> list[list[int]]:
    """The worker's logical experts, by MoE layer and slot."""
    layers = [each for each in worker.model_runner.model.modules() if hasattr(each, "log2phy")]
    maps = [layer.expert_map.tolist() for layer in layers]
    if is_release(">=0.13") and worker.model_runner.dynamic_eplb:  # the layers keep their first map
        on_host = worker.model_runner.eplb_adaptor.expert_map_per_layer_cpu
        maps = [each.tolist() for each in on_host.values()]
    return [[slots.index(slot) for slot in range(max(slots) + 1)] for slots in maps]
