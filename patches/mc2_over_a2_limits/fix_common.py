"""A step over MC2's capacity takes all-gather, so lowering the capacity is enough."""

import os
from typing import Any


def capacity_on_a2(runner: Any) -> int:
    layers = [each for each in runner.get_model().modules() if hasattr(each, "local_num_experts")]
    switches = map(os.environ.get, ("HCCL_INTRA_PCIE_ENABLE", "HCCL_INTRA_ROCE_ENABLE"))
    is_hierarchical = tuple(switches) == ("1", "0")
    if any(layer.local_num_experts > 24 for layer in layers) and not is_hierarchical:
        return 0
    return 256 * int(runner.parallel_config.tensor_parallel_size)
