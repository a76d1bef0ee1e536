"""Upstream: the front end looks for stop strings once a step, which with drafts has several tokens.
Right: an answer ends at the token that completes its first stop string.
Fix: hand it such a request's tokens one by one. It ignores those that follow the end.
"""

import copy
from collections.abc import Iterator
from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_WITH_DRAFTS = Switch()


@after("vllm.v1.engine.processor:Processor.__init__", releases="<0.12")
@after("vllm.v1.engine.input_processor:InputProcessor.__init__", releases=">=0.12")
def notice_drafts(processor: Any) -> None:
    if processor.vllm_config.speculative_config:
        _WITH_DRAFTS.turn_on()


@wraps("vllm.v1.engine.output_processor:OutputProcessor.process_outputs", when=_WITH_DRAFTS)
def stop_at_the_token(
    original: Function, processor: Any, outputs: list[Any], *args: Any, **kwargs: Any
) -> Any:
    pieces: list[Any] = []
    for output in outputs:
        request = processor.request_states.get(output.request_id)
        has_stops = request and getattr(request.detokenizer, "stop", None)
        pieces += _by_token(output) if has_stops and len(output.new_token_ids) > 1 else [output]
    return original(processor, pieces, *args, **kwargs)


def _by_token(output: Any) -> Iterator[Any]:
    for place, token in enumerate(output.new_token_ids):
        piece = copy.copy(output)
        piece.new_token_ids = [token]
        if rows := output.new_logprobs:
            piece.new_logprobs = type(rows)(*(part[place : place + 1] for part in rows[:3]))
        if place > 0:
            piece.events = piece.new_prompt_logprobs_tensors = None
        if place < len(output.new_token_ids) - 1:
            piece.finish_reason = piece.stop_reason = piece.kv_transfer_params = None
        yield piece
