"""Runs one case through the whole engine, and says how it ended."""

from __future__ import annotations

import math
import re

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.plan.files import digest
from vllm_ascend_patches.sweep.results import Run
from vllm_ascend_patches.verify.case import Launch
from vllm_ascend_patches.verify.hardware import anonymous
from vllm_ascend_patches.verify.runner import run

# An exception is a refusal only if it comes at start-up, and gives a reason and a way out.
_REFUSALS = re.compile(
    rf"{UnsupportedLaunchError.__name__}"
    r"|ACL Graph does not support deepseek"
    r"|VLLM_USE_V1=1 is not supported with \["
    r"|Pipeline parallelism is not supported for this model"
)


def measure(launch: Launch, selection: str) -> Run:
    outcome = run(launch, selection)
    verdict = outcome.verdict
    if verdict == "crash" and not outcome.workers and _REFUSALS.search(outcome.detail):
        verdict = "refused"
    if not outcome.score:
        # Results get published, and compared from run to run.
        return {"verdict": verdict, "detail": re.sub(r"0x\w+", "...", anonymous(outcome.detail))}
    events = [(rank, each) for rank, all_ in outcome.events.items() for each in all_]
    collectives = [
        (rank, e.name, e.ranks, e.on_device) for rank, e in events if e.kind == "collective"
    ]
    # Ranks that are both idle and in a pipeline take as many steps as there is time for.
    is_timed = launch.dp > 1 and launch.pp > 1
    return {
        "verdict": verdict,
        "error": float(f"{outcome.score.error:.2g}")
        if math.isfinite(outcome.score.error)
        else None,
        "exchanges": sorted(outcome.exchanges),
        "collectives": len(set(collectives) if is_timed else collectives),
        "bits": digest(repr(outcome.answers).encode()),
    }
