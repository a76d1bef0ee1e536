"""Only the decode node is patched, and this model needs a patch in each layer."""

from dataclasses import replace

from vllm_ascend_patches.lab.apart import with_an_unpatched_peer
from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode


def _behind_an_unpatched_node(row: str, waves: int | None = None) -> Case:
    pair = with_an_unpatched_peer(in_mode(row))
    pair = replace(pair, requests=pair.requests[:waves])
    return Case(pair, masked=True, refused_saying="Patch the prefill nodes first")


_FP16 = "deepseek_v3 1 1 1 - a2 eager float16 decode-for-1x1"
_WINDOW = "mixtral 1 1 1 - a2 eager float16 window decode-for-1x1-mooncake"

CASES = [
    replace(_behind_an_unpatched_node(f"{_FP16}-datadist"), releases="<0.11"),
    replace(_behind_an_unpatched_node(_WINDOW), releases=">=0.11,<0.23"),
    # A later wave hits the prefix cache, which ends an unpatched node in float16.
    replace(_behind_an_unpatched_node(f"{_FP16}-mooncake", waves=2), releases=">=0.23"),
]
