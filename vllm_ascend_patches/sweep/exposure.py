"""What audit says of a case, from the command that would launch it. It needs no torch."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from vllm_ascend_patches.audit.checkpoint import Checkpoint
from vllm_ascend_patches.audit.command import parse
from vllm_ascend_patches.audit.conditions import match
from vllm_ascend_patches.audit.facts import Facts
from vllm_ascend_patches.plan.manifest import Manifest
from vllm_ascend_patches.verify.case import Launch
from vllm_ascend_patches.verify.models import COMMON, MODELS


def command_of(launch: Launch, model: str) -> list[str]:
    words = ["vllm", "serve", model, f"-tp={launch.tp}", f"-dp={launch.dp}", f"-pp={launch.pp}"]
    for name, value in launch.settings().items():
        if not name.endswith("_parallel_size") and value is not False:
            text = json.dumps(value) if isinstance(value, dict) else str(value)
            words += [f"--{name}"] if value is True else [f"--{name}", text]
    return words


class _Unwritten(Checkpoint):
    """The checkpoint that the launch would get."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch

    def config(self) -> dict[str, Any]:
        launch = self._launch
        return {"model_type": launch.model, **COMMON, **MODELS[launch.model], **launch.config}

    def has_description(self) -> bool:
        return self._launch.w8a8

    def description(self) -> dict[str, Any]:
        kinds = ["W8A8_DYNAMIC", *["FLOAT"] * bool(self._launch.float_layers)]
        return {f"{n}.experts.0.w1.weight": kind for n, kind in enumerate(kinds)}

    def largest_bias(self) -> float:
        return float(self._launch.config.get("bias_offset", 0))


def facts_of(launch: Launch, release: str) -> Facts:
    facts = Facts(parse(command_of(launch, "model")), launch.soc, release, launch.variables)
    facts.checkpoint = _Unwritten(launch)
    return facts


def triggered(launch: Launch, release: str, patches: Iterable[Manifest]) -> list[str]:
    facts = facts_of(launch, release)
    return [
        patch.id
        for patch in patches
        if any(release in each.releases for each in patch.variants) and match(patch.trigger, facts)
    ]
