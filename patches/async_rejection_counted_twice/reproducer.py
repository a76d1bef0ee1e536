"""Every step's output is there at once, as when the host is slower than the device."""

from concurrent.futures import Future
from typing import Any

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.probes import watching
from vllm_ascend_patches.lab.sweep.modes import in_mode
from vllm_ascend_patches.runtime.hooks import Function


def slow_host() -> None:
    from vllm.v1.executor.uniproc_executor import UniProcExecutor

    @watching(UniProcExecutor, "collective_rpc")
    def wait_for_the_output(original: Function, *args: Any, **kwargs: Any) -> Any:
        output = original(*args, **kwargs)
        if isinstance(output, Future):
            output.result()
        return output


_DRAFTING = in_mode("deepseek_v3 1 1 1 - a2 eager bfloat16 mtp 2-drafts async")

CASES = [Case(_DRAFTING.but(plugin=f"{__name__}:slow_host"), masked=True)]
