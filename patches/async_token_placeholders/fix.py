"""Upstream: under async scheduling, the runner notes -1 for each token that it has sampled.
Right: penalties, bad words and a request that returns to the batch need the tokens themselves.
Fix: fill them in from the step's own copy on the host. Wait for it only where they are needed.
"""

from collections import deque
from typing import Any, NamedTuple

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, before, wraps
from vllm_ascend_patches.runtime.state import State


class _Step(NamedTuple):
    copied: Any  # an event
    tokens: Any  # by row, on the host; -1 stands for a rejected draft
    places: list[tuple[int, list[int], int]]  # a row, its request's tokens, and where the new go


_AHEAD = Switch()
_NEEDED = Switch()
_UNFILLED = State[deque[_Step]](__name__, "unfilled")  # on the runner, oldest first


@before("runner.load_model")
def notice_async_scheduling(runner: Any) -> None:
    if runner.use_async_scheduling:
        _UNFILLED.set(runner, deque())
        _AHEAD.turn_on()


@after("input_batch.add_request", releases=">=0.12", when=_AHEAD)
def notice_penalties(batch: Any) -> None:
    """Only these matter here, as the scheduler sends the tokens of a request that returns."""
    if _samples_by_history(batch):
        _NEEDED.turn_on()


@wraps("runner.execute_model", releases="<0.12", when=_AHEAD)
def note_executed(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    output = original(runner, *args, **kwargs)
    if hasattr(output, "get_output"):  # a step without tokens has its output at once
        _note(runner, output._async_copy_ready_event, output._sampled_token_ids_cpu)
    return output


@wraps("runner.sample_tokens", releases=">=0.12", when=_NEEDED)
def note_sampled(original: Function, runner: Any, *args: Any, **kwargs: Any) -> Any:
    output = original(runner, *args, **kwargs)
    if hasattr(output, "get_output"):
        _note(runner, output.async_copy_ready_event, output.sampled_token_ids_cpu)
    return output


@wraps("runner._update_states", releases="<0.12", when=_AHEAD)
def fill_before_returning(original: Function, runner: Any, step: Any) -> None:
    _NEEDED.turn_on()  # any request may leave the batch and return
    batch = runner.input_batch
    if not batch.req_id_to_index.keys() >= set(step.scheduled_cached_reqs.req_ids):
        _fill(runner, leave=0)
    # The last sampled token is the next input only of a request that has stayed in the batch.
    staying = (batch.req_id_to_index.keys() & step.num_scheduled_tokens) - step.finished_req_ids
    if rows := batch.prev_req_id_to_index:
        batch.prev_req_id_to_index = {name: rows[name] for name in staying & rows.keys()}
    original(runner, step)


@after("runner._generate_process_reqs_hidden_states", releases="<0.18", when=_NEEDED)
@after("runner._model_forward", releases=">=0.18", when=_NEEDED)
def fill_before_sampling(runner: Any) -> None:
    """The device has this step's forward pass to work on. All steps but the last have ended."""
    _fill(runner, leave=0 if _samples_by_history(runner.input_batch) else 1)


def _samples_by_history(batch: Any) -> bool:
    return bool(batch.bad_words_token_ids) or not batch.no_penalties


def _note(runner: Any, copied: Any, tokens: Any) -> None:
    unfilled, places = _UNFILLED.get(runner), []
    assert unfilled is not None
    for name, row in runner.input_batch.prev_req_id_to_index.items():
        known = runner.requests[name].output_token_ids
        places.append((row, known, len(known) - 1))
    unfilled.append(_Step(copied, tokens, places))


def _fill(runner: Any, leave: int) -> None:
    unfilled = _UNFILLED.get(runner)
    while unfilled and len(unfilled) > leave:
        step = unfilled.popleft()
        step.copied.synchronize()
        rows = step.tokens.tolist()
        for row, known, start in step.places:
            for place, token in zip(range(start, len(known)), rows[row]):
                if token >= 0:
                    known[place] = token
