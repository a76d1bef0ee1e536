"""Unpatched, the answer is whatever the memory held. Here that is zeros, which kill nothing."""

from dataclasses import replace
from typing import Any

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.probes import watching
from vllm_ascend_patches.lab.sweep.modes import in_mode
from vllm_ascend_patches.runtime.hooks import Function


def zero_the_unwritten_rows() -> None:
    from vllm.v1.outputs import LogprobsTensors

    @watching(LogprobsTensors, "empty_cpu")
    def allocate(original: Function, *args: Any) -> Any:
        rows = original(*args)
        for part in rows[:3]:
            part.zero_()
        return rows


def _case(connector: str, releases: str) -> Case:
    pair = in_mode(f"mixtral 1 1 1 - a2 eager float16 decode-for-1x1-{connector}")
    waves = [[Request(5, 2)], [Request(9, 2, {"prompt_logprobs": 2})]]
    asking = replace(pair, requests=waves, plugin=f"{__name__}:zero_the_unwritten_rows")
    return Case(asking, releases=releases, refused_saying="no log-probabilities of the prompt")


CASES = [
    _case("datadist", "<0.10.1"),
    _case("mooncake", ">=0.10.1,!=0.12.0"),
    replace(_case("mooncake", "==0.12.0"), masked=True),
]
