"""The two DP ranks get prompts of unequal length, and then one goes idle."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode


def _cut(part: str, releases: str = "") -> Case:
    settings = {"finegrained_tp_config": {f"{part}_tensor_parallel_size": 2}}
    plain = in_mode("deepseek_v3 2 1 1 EP a2 eager bfloat16")
    experiment = plain.but(options={"additional-config": settings})
    return Case(experiment, "hang", "different collectives", releases=releases)


CASES = [_cut("mlp"), _cut("embedding", releases="<0.23")]
