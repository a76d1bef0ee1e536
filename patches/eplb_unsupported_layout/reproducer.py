"""The launch fails either way: unpatched after loading, and without saying why."""

from dataclasses import replace

from vllm_ascend_patches.verify.case import Case, Launch
from vllm_ascend_patches.verify.eplb import rebalancing

_LAUNCH = rebalancing(Launch("qwen3_moe", tp=2, w8a8=True))

CASES = [
    Case(
        replace(_LAUNCH, tp=1, engine_args={**_LAUNCH.engine_args, "pipeline_parallel_size": 2}),
        fails_as="crash",
        saying="'PPMissingLayer' object has no attribute 'mlp'",
        refused_saying="needs one pipeline stage",
    ),
    Case(
        replace(_LAUNCH, expert_parallel=False),
        fails_as="crash",
        saying="TypeError",
        refused_saying="needs --enable-expert-parallel",
    ),
]
