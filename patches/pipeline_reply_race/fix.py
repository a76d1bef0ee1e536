"""Upstream: an idle step reads the workers' reply queue while another thread waits on it too.
Right: each reply must go to the step that asked for it.
Fix: before an idle step, wait until the earlier replies have been read.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import before


@before("vllm.v1.engine.core:EngineCore.execute_dummy_batch")
def wait_for_earlier_replies(core: Any) -> None:
    if pool := getattr(core.model_executor, "io_thread_pool", None):
        pool.submit(lambda: None).result()  # the pool has one thread, so this job ends last
