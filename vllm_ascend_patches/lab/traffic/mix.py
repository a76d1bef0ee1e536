"""A seeded mix of requests, as the clients of a busy server send them."""

from __future__ import annotations

import random
from typing import Any

from vllm_ascend_patches.lab.experiment import BLOCK, Request
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.shaped import VOCABULARY
from vllm_ascend_patches.plan.matrix import in_range

_PHONE = "[A-F]{2}[0-9]-[0-9]{2,4}"


def _object_of(value: dict[str, Any]) -> dict[str, Any]:
    schema = {"type": "object", "properties": {"N": value}, "required": ["N"]}
    return {"json": {**schema, "additionalProperties": False}}


# Each as the API takes it, and as a regular expression for the checks.
_GRAMMARS: dict[str, tuple[dict[str, Any], str]] = {
    "regex": ({"regex": _PHONE}, _PHONE),
    "choice": ({"choice": ["YES", "NO", "NOT-YET"]}, "YES|NO|NOT-YET"),
    "schema": (_object_of({"enum": ["A", "B7", 42]}), r'\{"N":("A"|"B7"|42)\}'),
    # xgrammar lacks multipleOf, so vLLM gives this one to its other backend.
    "rare schema": (
        _object_of({"type": "integer", "minimum": 11, "maximum": 39, "multipleOf": 7}),
        r'\{"N":(14|21|28|35)\}',
    ),
}
INVALID: dict[str, dict[str, Any]] = {
    "negative token": {"prompt": [5, -3, 7]},
    "unknown token": {"prompt": [5, VOCABULARY, 7]},
    "unknown stop token": {"stop_token_ids": [10**6], "min_tokens": 2},
    "empty grammar": {"structured_outputs": {"grammar": ""}},
    "empty schema": {"structured_outputs": {"json": ""}},
    "broken regex": {"structured_outputs": {"regex": "(A"}},
}


def with_grammar(name: str, request: Request) -> Request:
    grammar, pattern = _GRAMMARS[name]
    return request.asking(structured_outputs=grammar, ignore_eos=False)._replace(pattern=pattern)


def invalid(name: str) -> Request:
    return Request(5, 4, INVALID[name], is_invalid=True)


def as_taken_by(launch: Launch, request: Request) -> Request:
    """With drafts, vLLM rejects min_p and logit_bias from 0.18 on.

    Earlier, it rejects penalties and grammars if it has async scheduling too.
    """
    if launch.speculation and launch.release and in_range(launch.release, ">=0.18"):
        taken = {n: each for n, each in request.fields.items() if n not in ("min_p", "logit_bias")}
        return request._replace(fields=taken)
    if not (launch.speculation and launch.switch("async-scheduling")):
        return request
    fields = {name: value for name, value in request.fields.items() if "penalty" not in name}
    if request.pattern:  # a stream would have status 200, and then the error
        return Request(*request[:2], {**fields, "stream": False}, is_invalid=True)
    return request._replace(fields=fields)


def waves(seed: int, count: int, size: int, room: int) -> list[list[Request]]:
    """`room` is the server's longest sequence."""
    chance = random.Random(seed)
    return [[_any_request(chance, room) for _ in range(size)] for _ in range(count)]


def _any_request(chance: random.Random, room: int) -> Request:
    request = _of_any_length(chance, room)
    kind = chance.random()
    if kind < 0.03:
        return Request(room + chance.choice([0, 1, 500]), is_invalid=True)
    if kind < 0.07:
        return invalid(chance.choice(list(INVALID)))
    if kind < 0.15:
        return request
    if kind < 0.20:
        return request.asking(logprobs=None)
    request = request.asking(**_sampling(chance), logprobs=chance.choice([0, 1, 5, 20]))
    if kind < 0.40:
        request = with_grammar(chance.choice(list(_GRAMMARS)), request)
    else:
        request = request.asking(**_steering(chance))
    return _with_any_client(chance, request, room)


def _of_any_length(chance: random.Random, room: int) -> Request:
    new_tokens = chance.randint(1, 14)
    lengths = [
        chance.choice([1, 2, 3]),
        chance.randint(4, 60),
        BLOCK - chance.randint(0, 4),  # it soon needs another block, which may preempt a request
        BLOCK - chance.randint(0, 4),
        chance.randint(BLOCK + 1, room - new_tokens),
        chance.choice([2 * BLOCK, room - new_tokens]),
    ]
    return Request(chance.choice(lengths), new_tokens, story=chance.choice([1, 2, None]))


def _sampling(chance: random.Random) -> dict[str, Any]:
    if chance.random() < 0.4:
        return {}
    limits: list[dict[str, Any]] = [
        {},
        {"top_k": 3},
        {"top_p": 0.3},
        {"top_k": 20, "top_p": 0.6},
        {"min_p": 0.4},
    ]
    seed = {"seed": chance.randrange(2**40)} if chance.random() < 0.7 else {}
    temperature = chance.choice([0.6, 1, 1.5])
    return {
        "temperature": temperature,
        "n": chance.choice([1, 1, 3]),
        **chance.choice(limits),
        **seed,
    }


def _steering(chance: random.Random) -> dict[str, Any]:
    """Each is strong enough to change most answers."""
    tokens = chance.sample(range(1, VOCABULARY), 60)
    choices: list[dict[str, Any]] = [
        {},
        {"repetition_penalty": 1.8},
        {"frequency_penalty": -1.5, "presence_penalty": -1},
        {"logit_bias": {str(token): 4 for token in tokens[:5]}, "frequency_penalty": 2},
        {"allowed_token_ids": tokens[:25]},
        {"stop": [chance.choice(["a", "b", "ca"])]},
        {"stop_token_ids": tokens, "min_tokens": 1},
    ]
    return chance.choice(choices)


def _with_any_client(chance: random.Random, request: Request, room: int) -> Request:
    if "min_tokens" in request.fields:
        request = request.asking(min_tokens=(request.new_tokens + 1) // 2)
    kind = chance.random()
    if kind < 0.25:
        return request.asking(prompt_logprobs=chance.choice([0, 2]))
    if kind < 0.40:
        return request.asking(stream=True)
    if kind < 0.55:
        longer = min(40, room - request.prompt_tokens)
        request = request._replace(new_tokens=longer, hangs_up_after=chance.choice([0, 1, 3]))
        return request.asking(stream=bool(request.hangs_up_after), n=1)
    return request
