"""Upstream: the batch holds a prompt's log-probabilities, and forgets them if the request pauses.
Right: they belong to the request, which gets them whole and once.
Fix: keep the unfinished rows with the request, and compute none after its first token.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.runtime.state import State

_ASKED_FOR = Switch()
_ROWS = State[Any](__name__, "rows")  # on the runner's state of a request


@after("input_batch.add_request", releases="<0.13")
def notice_request(batch: Any) -> None:
    if batch.num_prompt_logprobs:
        _ASKED_FOR.turn_on()


@wraps("runner._get_prompt_logprobs_dict", releases="<0.13", when=_ASKED_FOR)
def keep_with_request(original: Function, runner: Any, *args: Any) -> Any:
    asking = runner.input_batch.num_prompt_logprobs
    unfinished = runner.input_batch.in_progress_prompt_logprobs_cpu
    for name in list(asking):
        request = runner.requests[name]
        if request.output_token_ids:
            del asking[name]
        elif (rows := _ROWS.get(request)) is not None:
            unfinished[name] = rows
    finished = original(runner, *args)
    for name in (*unfinished, *finished):
        _ROWS.set(runner.requests[name], unfinished.get(name))
    return finished


@wraps("input_batch.add_request", releases=">=0.13")
def notice_asking_request(original: Function, batch: Any, request: Any) -> Any:
    if request.sampling_params and request.sampling_params.prompt_logprobs is not None:
        _ASKED_FOR.turn_on()
    return original(batch, request)


@wraps("runner._get_prompt_logprobs_dict", releases=">=0.13", when=_ASKED_FOR)
def keep_unfinished_rows(original: Function, runner: Any, *args: Any) -> Any:
    """Here the runner knows who still asks. Only the rows are the batch's."""
    unfinished = runner.input_batch.in_progress_prompt_logprobs_cpu
    for name in runner.num_prompt_logprobs.keys() & runner.input_batch.req_id_to_index.keys():
        if (rows := _ROWS.get(runner.requests[name])) is not None:
            unfinished[name] = rows
    finished = original(runner, *args)
    for name in (*unfinished, *finished):
        _ROWS.set(runner.requests[name], unfinished.get(name))
    return finished
