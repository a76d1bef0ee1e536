"""One prompt ends with its block, and the other's drafts cross into the next."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import BLOCK, Request
from vllm_ascend_patches.lab.sweep.modes import in_mode

_THREE = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp 3-drafts")

CASES = [Case(_THREE.but(requests=[[Request(BLOCK, 6), Request(BLOCK - 4, 8)]]), "wrong-drafts")]
