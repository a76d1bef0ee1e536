"""Upstream: two schedulers never read the queue in which vLLM keeps a request with a new grammar.
Right: the request runs once its grammar is compiled.
Fix: move it to the queue that they read. There they skip it until it is ready.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import before


@before("vllm_ascend.patch.platform.patch_balance_schedule:BalanceScheduler.schedule")
@before("vllm_ascend.core.scheduler_dynamic_batch:SchedulerDynamicBatch.schedule")
def use_one_queue(scheduler: Any) -> None:
    while scheduler.skipped_waiting:
        scheduler.waiting.add_request(scheduler.skipped_waiting.pop_request())
