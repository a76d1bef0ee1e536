"""Upstream: after a discarded token, the runner winds a seed's generator back by a GPU's draw.
Right: a discarded token leaves the generator as it was, whatever a draw takes.
Fix: note the offset at each new token, and go back to it until the next one is kept.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Switch, after, before
from vllm_ascend_patches.runtime.state import State

_SEEDED = Switch()
# On the runner's state of a request: how many tokens it had, and the offset then.
_MARK = State[tuple[int, int]](__name__, "mark")


@after("input_batch.add_request")
def notice_seed(batch: Any) -> None:
    if batch.generators:
        _SEEDED.turn_on()


@before("runner._process_reqs", releases="<0.10.1", when=_SEEDED)
@before("runner._prepare_inputs", releases=">=0.10.1", when=_SEEDED)
def undo_discarded_draws(runner: Any) -> None:
    batch = runner.input_batch
    for row, generator in batch.generators.items():
        request = runner.requests[batch.req_ids[row]]
        tokens, mark = len(request.output_token_ids), _MARK.get(request)
        if mark and mark[0] == tokens:
            generator.set_offset(mark[1])
        else:
            _MARK.set(request, (tokens, generator.get_offset()))
