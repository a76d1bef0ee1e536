"""The chip that vllm-ascend was built for. It is read from a file, so no device is touched."""

from __future__ import annotations

import re
from typing import NamedTuple

from vllm_ascend_patches.plan.files import read_bytes

# Before 0.12 the build names a SoC, as ASCEND910B1, and then a kind of device, as _910B or A2.
_BUILT_FOR = re.compile(r"""(?m)^__(?:soc_version|device_type)__ *= *["'](\w[\w-]*)["']""")
_CHECKED = {"A2": r"A2|_910B|ASCEND910B\d.*", "A3": r"A3|(_|ASCEND)910_93\d*"}


class Chip(NamedTuple):
    name: str
    checked: bool


def built_for(folder: str) -> Chip | None:
    """`folder` is vllm-ascend's. None where it does not say, as in a source that was not built."""
    try:
        found = _BUILT_FOR.search(read_bytes(f"{folder}/_build_info.py").decode("utf-8", "replace"))
    except OSError:
        return None
    if found is None:
        return None
    build = found[1].upper()
    for name, pattern in _CHECKED.items():
        if re.fullmatch(pattern, build):
            return Chip(name, checked=True)
    return Chip(build.removeprefix("ASCEND").lstrip("_"), checked=False)


def warnings_about(chip: Chip | None) -> list[str]:
    if chip is None or chip.checked:
        return []
    return [
        f"vllm-ascend is built for the {chip.name}, a chip that we have not checked. The patches "
        f"are made for {' and '.join(_CHECKED)}: here they may miss faults, or fail."
    ]
