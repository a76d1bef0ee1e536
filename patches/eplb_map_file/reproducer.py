"""A map that has lost an expert or a layer, and a good one as a Windows editor saves it."""

import codecs

from vllm_ascend_patches.eplb.map_file import dumps
from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import shuffled_map, with_map
from vllm_ascend_patches.lab.experiment import tiny

_BASE = tiny("deepseek_v3", tp=2, w8a8=True)
_SOUND = [range(8), range(8, 16)]
_WITHOUT_EXPERT_15 = [range(8), [*range(8, 15), 0]]
_FROM_WINDOWS = codecs.BOM_UTF8 + shuffled_map(ranks=2).replace(b"\n", b"\r\n")
_INCOMPLETE = with_map(_BASE, dumps([_SOUND, _WITHOUT_EXPERT_15]))
_MISSING = "map.json: in layer 1, expert 15 is missing from every device"

CASES = [
    Case(_INCOMPLETE, refused_saying=_MISSING, releases=">=0.11,<0.13"),
    Case(with_map(_BASE, _FROM_WINDOWS), fails_as="crash", saying="Unexpected UTF-8 BOM"),
    Case(
        with_map(_BASE, dumps([_SOUND])),
        fails_as="crash",
        saying="IndexError: index 1 is out of bounds",
        refused_saying="map.json: it lists 1 layers, but the model has more",
        releases="<0.11",
    ),
    Case(_INCOMPLETE, "crash", "index 15 is out of", refused_saying=_MISSING, releases=">=0.13"),
]
