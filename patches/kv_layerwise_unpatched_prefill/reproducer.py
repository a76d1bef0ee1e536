"""Only the decode node is patched, and this model needs a patch in each layer."""

from dataclasses import replace

from vllm_ascend_patches.lab.apart import with_an_unpatched_peer
from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.sweep.modes import in_mode


def _case(model: str, releases: str) -> Case:
    pair = with_an_unpatched_peer(in_mode(f"{model} decode-for-1x1-layerwise"))
    pair = replace(pair, requests=pair.requests[:2])
    return Case(
        pair, releases=releases, masked=True, refused_saying="Patch the prefill nodes first"
    )


CASES = [
    _case("mixtral 1 1 1 - a2 eager float16 window", "<0.23"),
    _case("deepseek_v3 1 1 1 - a2 eager float16", ">=0.23"),
]
