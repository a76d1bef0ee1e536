"""A real `vllm serve` on loopback, and its client."""

from __future__ import annotations

import json
import math
import multiprocessing
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from vllm_ascend_patches.lab.experiment import Answer, Experiment, Request
from vllm_ascend_patches.lab.ports import claimed_ports
from vllm_ascend_patches.launch.flags import as_words

_HOST = "127.0.0.1"


def served_steps(experiment: Experiment, checkpoint: Path) -> Iterator[list[Any]]:
    """Yields once the server is up, and then the answers."""
    with claimed_ports() as port:
        yield from _steps(experiment, checkpoint, port)


def _steps(experiment: Experiment, checkpoint: Path, port: int) -> Iterator[list[Any]]:
    own = {"host": _HOST, "port": port, "swap-space": 0}
    if experiment.launch.dp > 1:
        own["data-parallel-address"] = _HOST
    words = ["vllm", "serve", str(checkpoint), *as_words({**experiment.launch.options, **own})]
    server = multiprocessing.get_context("fork").Process(target=_serve, args=[words])
    server.start()
    while not (model := _served_name(port)):
        if not server.is_alive():
            raise RuntimeError(f"The server ended with status {server.exitcode}")
        time.sleep(0.2)
    yield [{}]
    answers: list[Answer] = []
    for number, wave in enumerate(experiment.requests):
        prompts = [each.prompt(seed=n and 1000 * number + n) for n, each in enumerate(wave)]
        with ThreadPoolExecutor(len(wave)) as pool:
            answers += pool.map(lambda *each: _complete(port, model, *each), prompts, wave)
    if _call(port, "/health")[0] != 200:
        raise RuntimeError("The server is not healthy after its answers")
    yield answers


def _serve(words: list[str]) -> None:
    from vllm.entrypoints.cli.main import main

    sys.argv = words
    main()


def _served_name(port: int) -> str | None:
    try:
        return str(json.loads(_call(port, "/v1/models")[1])["data"][0]["id"])
    except ConnectionError:
        return None


def _call(port: int, path: str, body: Any = None) -> tuple[int, str]:
    """The runner sets the time limit."""
    connection = HTTPConnection(_HOST, port)
    try:
        data, headers = body and json.dumps(body), {"Content-Type": "application/json"}
        connection.request("POST" if body else "GET", path, data, headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def _complete(port: int, model: str, prompt: list[int], request: Request) -> Answer:
    body = {"model": model, "prompt": prompt, "max_tokens": request.new_tokens, "logprobs": 5}
    greedy = {"temperature": 0, "repetition_penalty": 1, "ignore_eos": True}
    status, text = _call(port, "/v1/completions", {**body, **greedy})
    if "Out of range float values" in text:  # the server cannot put NaN into JSON
        return Answer(prompt, [0], [{0: math.nan}])
    if status != 200:
        raise RuntimeError(f"The server answered with HTTP status {status}: {text[:300]}")
    return answer_of(prompt, json.loads(text)["choices"][0]["logprobs"])


def answer_of(prompt: Sequence[int], steps: dict[str, Any]) -> Answer:
    def token(word: str) -> int:
        return int(word.strip().removeprefix("t"))

    tops = [{token(word): value for word, value in top.items()} for top in steps["top_logprobs"]]
    return Answer(list(prompt), list(map(token, steps["tokens"])), tops)
