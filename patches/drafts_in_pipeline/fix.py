"""Upstream: with drafts in a pipeline, a stage fails after loading or the answers are wrong.
Right: the operator learns at once that this release has no speculation across stages.
Fix: refuse such a launch before its weights load.
"""

from typing import Any

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.runtime.hooks import before


@before("runner.load_model")
def refuse_early(runner: Any) -> None:
    stages = runner.parallel_config.pipeline_parallel_size
    speculation = runner.speculative_config
    if stages > 1 and speculation and speculation.method in ("mtp", "deepseek_mtp", "ngram"):
        raise UnsupportedLaunchError(
            f"Speculation on this release needs one pipeline stage, not {stages}. "
            "Use tensor or data parallelism instead, or take --speculative-config out."
        )
