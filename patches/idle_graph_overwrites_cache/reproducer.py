"""The ranks idle after a prompt that fills a block. Later prompts find that block in the cache."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import BLOCK, Request, served

_GRAPHS = {"cudagraph_mode": "FULL_DECODE_ONLY", "cudagraph_capture_sizes": [BLOCK // 2]}
_OPTIONS = {
    "compilation-config": _GRAPHS,
    "data-parallel-size": 2,
    "max-model-len": 2 * BLOCK,
    "max-num-seqs": BLOCK // 2,
    "max-num-batched-tokens": BLOCK // 2,
}
# Four, so that some go to the rank that had the first.
_WAVES = [[Request(BLOCK, 1, story=0)], [Request(BLOCK + 2, 3, story=0)] * 4]
# The other rank's long answer makes sure that the first has idled by then.
_WITH_A_WAIT = [[*_WAVES[0], Request(5, 12)], _WAVES[1]]

CASES = [
    Case(served("qwen3_moe", _WAVES, eager=False, options=_OPTIONS), releases=">=0.12"),
    Case(served("qwen3_moe", _WITH_A_WAIT, eager=False, options=_OPTIONS), releases="<0.12"),
]
