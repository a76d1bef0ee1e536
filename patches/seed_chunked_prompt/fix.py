"""Upstream: after a discarded token, the runner winds a seed's generator back by a GPU's draw.
Right: a discarded token leaves the generator as it was, whatever a draw takes.
Fix: note the offset at each new token, and go back to it until the next one is kept.
"""

from typing import Any

import torch

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, before, wraps
from vllm_ascend_patches.runtime.state import State

_SEEDED = Switch()
# On the runner's state of a request: how many tokens it had, and the offset then.
_MARK = State[tuple[int, int]](__name__, "mark")
_DRAW = State[int](__name__, "draw")  # on the runner: by how much a draw moves the offset


@after("input_batch.add_request")
def notice_seed(batch: Any) -> None:
    if batch.generators:
        _SEEDED.turn_on()


@before("runner._process_reqs", releases="<0.10.1", when=_SEEDED)
@before("runner._prepare_inputs", releases=">=0.10.1,<0.18", when=_SEEDED)
def undo_discarded_draws(runner: Any) -> None:
    batch = runner.input_batch
    for row, generator in batch.generators.items():
        request = runner.requests[batch.req_ids[row]]
        tokens, mark = len(request.output_token_ids), _MARK.get(request)
        if mark and mark[0] == tokens:
            generator.set_offset(mark[1])
        else:
            _MARK.set(request, (tokens, generator.get_offset()))


@wraps("runner._prepare_inputs", releases=">=0.18", when=_SEEDED)
def go_to_the_tokens_draw(original: Function, runner: Any, step: Any, *args: Any) -> Any:
    """Async scheduling and the rejection sampler draw out of turn too. So count the tokens."""
    inputs, batch = original(runner, step, *args), runner.input_batch
    on_host = getattr(runner, "optimistic_seq_lens_cpu", None)
    lengths = runner.seq_lens.np if on_host is None else on_host
    for row, generator in batch.generators.items():
        drafts = len(step.scheduled_spec_decode_tokens.get(batch.req_ids[row], ()))
        answered = int(lengths[row]) - drafts - int(batch.num_prompt_tokens[row])
        generator.set_offset(max(answered, 0) * _one_draw(runner))
    return inputs


def _one_draw(runner: Any) -> int:
    if (draw := _DRAW.get(runner)) is None:
        trial = torch.Generator(runner.device).manual_seed(0)
        torch.empty(runner.input_batch.vocab_size, device=runner.device).exponential_(
            generator=trial
        )
        _DRAW.set(runner, draw := trial.get_offset())
    return draw
