"""One rank's planner is killed before the first request, as for want of memory."""

from typing import Any

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.eplb import rebalancing
from vllm_ascend_patches.lab.experiment import Request, tiny


def kill_planner(worker: Any) -> None:
    if worker.rank == 1:
        worker.model_runner.process.kill()


_BASE = tiny(
    "qwen3_moe",
    tp=2,
    w8a8=True,
    requests=[[Request(5, 9)]],
    probe=f"{__name__}:kill_planner",
    answer_within=15,
)

CASES = [Case(rebalancing(_BASE), fails_as="hang", saying="no answer")]
