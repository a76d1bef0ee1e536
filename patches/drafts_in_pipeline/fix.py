"""Upstream: with drafts in a pipeline, a stage fails after loading or the answers are wrong.
Right: the operator learns at once that this release has no speculation across stages.
Fix: refuse such a launch before its weights load.
"""

from typing import Any

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.runtime.hooks import before


@before("runner.load_model", releases="<0.13")
def refuse_early(runner: Any) -> None:
    stages = runner.parallel_config.pipeline_parallel_size
    speculation = runner.speculative_config
    if stages > 1 and speculation and speculation.method in ("mtp", "deepseek_mtp", "ngram"):
        raise UnsupportedLaunchError(
            f"Speculation on this release needs one pipeline stage, not {stages}. "
            "Use tensor or data parallelism instead, or take --speculative-config out."
        )


@before("runner.load_model", releases=">=0.13")
def spare_prefill_nodes(runner: Any) -> None:
    """They verify no draft, and this release lets them fill the MTP layer's cache."""
    if runner.is_kv_consumer or not runner.is_kv_producer:
        refuse_early(runner)
