"""Upstream: a grammar holds from the step after the reasoning's end. Drafts can pass that end.
Right: it holds from the next token.
Fix: mask the places behind a drafted end, and tell the grammar of the tokens that were taken there.
"""

import itertools
from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps

_MANAGER = "vllm.v1.structured_output:StructuredOutputManager"
_NO_DRAFT = -1

_WITH_DRAFTS = Switch()


@after(f"{_MANAGER}.__init__")
def notice_drafts(manager: Any) -> None:
    has_parser = getattr(manager, "reasoner", None) or getattr(manager, "reasoner_cls", None)
    is_always_on = getattr(manager, "enable_in_reasoning", False)
    if manager.vllm_config.speculative_config and has_parser and not is_always_on:
        _WITH_DRAFTS.turn_on()


@wraps(f"{_MANAGER}.grammar_bitmask", when=_WITH_DRAFTS)
def mask_behind_the_end(
    original: Function, manager: Any, requests: Any, names: Any, scheduled: Any
) -> Any:
    masks = original(manager, requests, names, scheduled)  # they share the manager's memory
    row = 0
    # Early releases give each name its place in the batch.
    for name in sorted(names, key=names.__getitem__) if isinstance(names, dict) else names:
        request, places = requests[name], scheduled.get(name, [])
        drafts = list(itertools.takewhile(lambda token: token != _NO_DRAFT, places))
        if count := _count_to_the_end(manager, request, len(request.all_token_ids), drafts):
            grammar = request.structured_output_request.grammar
            _fill(manager._grammar_bitmask, row + count, grammar, drafts[count:])
        row += len(places) + 1
    return masks


@wraps(f"{_MANAGER}.should_advance", when=_WITH_DRAFTS)
def take_what_follows_the_end(original: Function, manager: Any, request: Any) -> Any:
    most = 1 + manager.vllm_config.speculative_config.num_speculative_tokens
    latest = list(request.output_token_ids[-most:])
    start = len(request.all_token_ids) - len(latest)
    if not (count := _count_to_the_end(manager, request, start, latest)):
        return original(manager, request)
    state = request.structured_output_request
    state.reasoning_ended = True
    if answer := latest[count:]:
        state.grammar.accept_tokens(request.request_id, answer)
    return False  # or the caller would give the grammar the step's tokens of the reasoning too


def _count_to_the_end(manager: Any, request: Any, start: int, tokens: list[int]) -> int:
    """How many of these tokens, which follow the request's first `start`, end its reasoning.

    It is 0 if they do not end it.
    """
    if not request.use_structured_output:
        return 0
    if request.structured_output_request.reasoning_ended is not False:  # None before its first mask
        return 0
    has_one_each = hasattr(manager, "_get_reasoner")
    parser = manager._get_reasoner(request) if has_one_each else manager.reasoner
    text = list(request.all_token_ids[:start])
    if parser.is_reasoning_end(text):
        return 0
    for count, token in enumerate(tokens, 1):
        text.append(token)
        if parser.is_reasoning_end(text):
            return count
    return 0


def _fill(masks: Any, first_row: int, grammar: Any, drafts: list[int]) -> None:
    """The first draft that the grammar does not allow is rejected, so later rows do not matter."""
    allowed = grammar.validate_tokens(drafts) if drafts else []
    grammar.fill_bitmask(masks, first_row)
    for row, token in enumerate(allowed, first_row + 1):
        grammar.accept_tokens("draft", [token])
        if not grammar.is_terminated():
            grammar.fill_bitmask(masks, row)
    if allowed:
        grammar.rollback(len(allowed))
