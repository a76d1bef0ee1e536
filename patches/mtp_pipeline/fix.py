"""Upstream: with MTP in a pipeline, the last stage fails after loading, and names no cause.
Right: the operator learns at once that this release has no MTP across stages.
Fix: refuse such a launch before its weights load.
"""

from typing import Any

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.runtime.hooks import before


@before("runner.load_model")
def refuse_early(runner: Any) -> None:
    stages = runner.parallel_config.pipeline_parallel_size
    if stages > 1 and runner.speculative_config and runner.speculative_config.method == "mtp":
        raise UnsupportedLaunchError(
            f"MTP on this release needs one pipeline stage, not --pipeline-parallel-size {stages}. "
            "Use tensor or data parallelism instead, or take --speculative-config out."
        )
