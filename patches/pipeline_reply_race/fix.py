"""The pool has one thread, so an empty job ends only after every earlier reply was read."""

from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm.v1.engine.core:EngineCore.execute_dummy_batch")
def let_replies_in(original: Function, core: Any) -> None:
    if pool := getattr(core.model_executor, "io_thread_pool", None):
        pool.submit(lambda: None).result()
    original(core)
