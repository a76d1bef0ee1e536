"""Upstream: an idle rank's drafter samples the rows of its last real step, which was longer.
Right: each row that a step reads is one of its own.
Fix: clear the buffer of rows before an idle step.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import before


@before("drafter.dummy_run", releases=">=0.18")
def clear_the_rows(drafter: Any) -> None:
    drafter.token_indices_to_sample.zero_()
