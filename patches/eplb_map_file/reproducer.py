"""A map that has lost an expert, and a good one as a Windows editor saves it."""

import codecs

from vllm_ascend_patches.eplb.map_file import dumps
from vllm_ascend_patches.verify.case import Case, Launch
from vllm_ascend_patches.verify.eplb import shuffled_map, with_map

_LAUNCH = Launch("deepseek_v2", tp=2, dtype="bfloat16", w8a8=True)
_SOUND = [range(8), range(8, 16)]
_WITHOUT_EXPERT_15 = [range(8), [*range(8, 15), 0]]
_FROM_WINDOWS = codecs.BOM_UTF8 + shuffled_map(ranks=2).replace(b"\n", b"\r\n")

CASES = [
    Case(
        with_map(_LAUNCH, dumps([_SOUND, _WITHOUT_EXPERT_15])),
        refused_saying="map.json: in layer 1, expert 15 is missing from every device",
    ),
    Case(with_map(_LAUNCH, _FROM_WINDOWS), fails_as="crash", saying="Unexpected UTF-8 BOM"),
]
