"""Upstream: guidance's grammar takes a drafted end-of-sequence token, and cannot take it back.
Right: a draft leaves the grammar as it was.
Fix: end the drafts before that token. The step can still sample it behind them.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm.v1.structured_output.backend_guidance:GuidanceGrammar.validate_tokens")
def draft_no_end(original: Function, grammar: Any, drafts: list[int]) -> Any:
    end = grammar.ll_tokenizer.eos_token
    return original(grammar, drafts[: drafts.index(end)] if end in drafts else drafts)
