"""Upstream: the scheduler for dynamic batches does not take vLLM's `hash_block_size`.
Right: it hands all its arguments on to vLLM's scheduler.
Fix: build it so.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import replaces


@replaces("vllm_ascend.core.scheduler_dynamic_batch:SchedulerDynamicBatch.__init__")
def build(scheduler: Any, *args: Any, **kwargs: Any) -> None:
    from vllm_ascend.core.scheduler_dynamic_batch import BudgetRefiner, SchedulerDynamicBatch

    super(SchedulerDynamicBatch, scheduler).__init__(*args, **kwargs)
    limits = scheduler.scheduler_config
    scheduler.budget_refiner = BudgetRefiner(
        limits.max_num_batched_tokens, limits.SLO_limits_for_dynamic_batch
    )
