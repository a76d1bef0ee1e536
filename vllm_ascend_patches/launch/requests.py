"""The kinds of request that set a fault off. A trigger names these under `requests`."""

from collections.abc import Iterable

KINDS = {
    "grammar": "a grammar: a schema, a regex, a forced tool call",
    "logprobs": "logprobs",
    "prompt-logprobs": "prompt_logprobs, or echo with logprobs",
    "sampling": "a temperature above 0, a penalty or any other sampling parameter",
    "logits-processor": "logit_bias, min_p or min_tokens",
    "allowed-tokens": "allowed_token_ids",
    "seed": "a seed",
    "stop-string": "a stop string",
    "several-answers": "n over 1",
    "own-id": "an id of the client's own (X-Request-Id)",
    "thinking-budget": "thinking_token_budget",
    "invalid": "a value that the API should reject",
    "chunks": "more tokens in their prompts than one step takes",
    "preemption": "more tokens at once than the KV cache holds",
}


def in_words(kinds: Iterable[str]) -> str:
    return "; or ".join(KINDS[kind] for kind in kinds)
