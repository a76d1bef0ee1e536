"""The long request sits out the last two prompts, and returns into the row that one has left.

Whatever is checked in a draft's place leaves the answer right, so a probe compares the two.
"""

import functools
from typing import Any

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny
from vllm_ascend_patches.lab.probes import CauseFoundError, watching
from vllm_ascend_patches.runtime.hooks import Function


@functools.cache  # a probe is called again after the requests
def scheduled_drafts(worker: Any) -> None:
    runner = worker.model_runner
    scheduled: dict[str, list[int]] = {}

    @watching(runner, "_update_states")
    def note(original: Function, step: Any) -> None:
        scheduled.clear()
        scheduled.update(step.scheduled_spec_decode_tokens)
        original(step)

    @watching(runner.rejection_sampler, "forward")
    def compare(original: Function, step: Any, *args: Any) -> Any:
        due = [draft for name in runner.input_batch.req_ids for draft in scheduled.get(name, ())]
        if (checked := step.draft_token_ids.tolist()) != due:
            raise CauseFoundError(f"the step checks {checked} in place of the drafts {due}")
        return original(step, *args)


_NGRAM = {
    "method": "ngram",
    "num_speculative_tokens": 1,
    "prompt_lookup_min": 1,
    "prompt_lookup_max": 3,
}
_INTERRUPTED = tiny(
    "deepseek_v3",
    dtype="bfloat16",
    requests=[[Request(5, 2), Request(5, 2), Request(300, 6), Request(5, 1), Request(5, 3)]],
    options={
        "speculative-config": _NGRAM,
        "additional-config": {"ascend_scheduler_config": {"enabled": True}},
        "max-num-seqs": 3,
    },
    probe=f"{__name__}:scheduled_drafts",
    quick=True,
)

CASES = [Case(_INTERRUPTED, "crash", "in place of the drafts")]
