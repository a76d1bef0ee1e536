"""The worker pauses once it has handed a transfer to its thread, as it may on a busy host."""

import importlib
import time
from dataclasses import replace
from typing import Any

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.sweep.modes import in_mode
from vllm_ascend_patches.plan.installation import is_release
from vllm_ascend_patches.runtime.hooks import Function


def pause_after_starting_a_transfer() -> None:
    from vllm_ascend_patches.lab.probes import watching

    folder = "kv_transfer.kv_p2p." if is_release(">=0.18") else ""
    connector = importlib.import_module(f"vllm_ascend.distributed.{folder}mooncake_connector")

    @watching(connector.KVCacheRecvingThread, "add_request")
    def pause(original: Function, *args: Any, **kwargs: Any) -> None:
        original(*args, **kwargs)
        time.sleep(2)


_PAIR = in_mode("mixtral 1 1 1 - a2 eager bfloat16 decode-for-1x1-mooncake")
_PAIR = replace(_PAIR, requests=[[Request(11, 3)], [Request(140, 3)]], answer_within=15)

CASES = [Case(_PAIR.but(plugin=f"{__name__}:pause_after_starting_a_transfer"), "hang", "no answer")]
