"""A client of the completions API, on loopback. The runner sets the time limit."""

from __future__ import annotations

import contextlib
import itertools
import json
import math
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPResponse
from typing import Any, NamedTuple

from vllm_ascend_patches.lab.experiment import Request
from vllm_ascend_patches.lab.traffic.vocabulary import tokens_in
from vllm_ascend_patches.plan.installation import is_release

HOST = "127.0.0.1"
_COUNTERS = {"preemptions": "num_preemptions", "cache_hits": "(?:gpu_)?prefix_cache_hits"}


@dataclass
class Choice:
    text: str = ""
    tokens: list[int] = field(default_factory=list)
    likeliest: list[dict[int, float]] = field(default_factory=list)  # at each token, if asked for
    prompt_likeliest: list[dict[int, float]] = field(default_factory=list)  # from the second on
    finish_reason: str | None = None


class Reply(NamedTuple):
    request: Request
    prompt: list[int]
    choices: Sequence[Choice] = ()
    is_rejected: bool = False


class Client:
    def __init__(
        self,
        port: int,
        before_hanging_up: Callable[[], None] = lambda: time.sleep(0.1),  # the engine has it then
    ) -> None:
        self._port = port
        self._before_hanging_up = before_hanging_up

    def is_healthy(self) -> bool:
        try:
            return self._get("/health")[0] == 200
        except ConnectionError:
            return False

    def counters(self) -> dict[str, int]:
        """Summed over the DP ranks."""
        text = self._get("/metrics")[1]
        counts = {}
        for name, metric in _COUNTERS.items():
            by_rank = dict(re.findall(rf"^vllm:{metric}_total(\{{.*\}}) (\S+)$", text, re.M))
            counts[name] = round(sum(map(float, by_rank.values())))
        return counts

    def send(self, wave: Iterable[tuple[Request, list[int]]], pause: float) -> list[Reply]:
        """Each request goes out `pause` seconds after the last, without waiting for its answer."""
        with ThreadPoolExecutor(1000) as pool:
            replies = []
            for request, prompt in wave:
                replies.append(pool.submit(self._complete, request, prompt))
                time.sleep(pause)
            return [each.result() for each in replies]

    def _get(self, path: str) -> tuple[int, str]:
        with contextlib.closing(HTTPConnection(HOST, self._port)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def _complete(self, request: Request, prompt: list[int]) -> Reply:
        body = {"prompt": prompt, **request.settings, "return_tokens_as_token_ids": True}
        headers = {"Content-Type": "application/json"}
        if "request_id" in body:  # every release reads the header
            headers["X-Request-Id"] = body.pop("request_id")
        if is_release("<0.11"):  # the older way to name a grammar
            body.update({f"guided_{k}": v for k, v in body.pop("structured_outputs", {}).items()})
        with contextlib.closing(HTTPConnection(HOST, self._port)) as connection:
            connection.request("POST", "/v1/completions", json.dumps(body), headers)
            if request.hangs_up_after == 0:
                self._before_hanging_up()
                return Reply(request, prompt)
            with connection.getresponse() as response:
                return _read(response, request, prompt)


def _read(response: HTTPResponse, request: Request, prompt: list[int]) -> Reply:
    if response.status == 400 and request.is_invalid:
        return Reply(request, prompt, is_rejected=True)
    if response.status != 200:
        text = response.read().decode()
        if "Out of range float values" in text:  # the server cannot put NaN into JSON
            return Reply(request, prompt, [Choice("", [0], [{0: math.nan}])])
        raise RuntimeError(f"The server answered with HTTP status {response.status}: {text[:600]}")
    messages = _events(response) if request.fields.get("stream") else iter([json.load(response)])
    choices: dict[int, Choice] = {}
    for message in itertools.islice(messages, request.hangs_up_after):
        if "choices" not in message:
            raise RuntimeError(f"The server ended a stream with {message}")
        for part in message["choices"]:
            if part["finish_reason"] == "abort":
                is_ours = str(part["stop_reason"]).startswith("vllm-ascend-patches: ")
                if request.is_invalid and is_ours and not part["text"]:
                    return Reply(request, prompt, is_rejected=True)
                raise RuntimeError(f"The server aborted a request: {part['stop_reason']}")
            _extend(choices.setdefault(part["index"], Choice()), part)
    return Reply(request, prompt, [choices[index] for index in sorted(choices)])


def _events(response: HTTPResponse) -> Iterator[Any]:
    for line in response:
        if line.startswith(b"data: {"):
            yield json.loads(line.removeprefix(b"data: "))


def _extend(choice: Choice, part: Mapping[str, Any]) -> None:
    def token(word: str) -> int:
        return int(word.removeprefix("token_id:"))

    choice.text += part["text"]
    choice.finish_reason = part["finish_reason"]
    if steps := part["logprobs"]:
        choice.tokens += map(token, steps["tokens"])
        for top in steps["top_logprobs"]:
            choice.likeliest.append({token(word): value for word, value in top.items()})
    else:
        choice.tokens += tokens_in(part["text"])
    for top in (part.get("prompt_logprobs") or [])[1:]:
        choice.prompt_likeliest.append({int(key): each["logprob"] for key, each in top.items()})
