"""A real `vllm serve` on loopback, and the waves of requests that it gets."""

from __future__ import annotations

import functools
import multiprocessing
import os
import sys
import time
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from vllm_ascend_patches import status
from vllm_ascend_patches.emulator import transfers
from vllm_ascend_patches.lab.experiment import Answer, Experiment
from vllm_ascend_patches.lab.models import WORDS_OF_THE_PARSER
from vllm_ascend_patches.lab.ports import claimed_ports
from vllm_ascend_patches.lab.probes import watching
from vllm_ascend_patches.lab.proxy import Proxy
from vllm_ascend_patches.lab.traffic.client import HOST, Client, Reply
from vllm_ascend_patches.lab.traffic.vocabulary import write_tokenizer
from vllm_ascend_patches.launch import transfer
from vllm_ascend_patches.launch.flags import as_words
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.plan.installation import is_release
from vllm_ascend_patches.runtime.hooks import Function


def served_steps(experiment: Experiment, checkpoint: Path) -> Iterator[list[Any]]:
    """Yields once the server is up, then the plain answers, each later wave's, and its counters."""
    with claimed_ports() as port:
        servers = [_start(experiment, checkpoint, experiment.launch.number("port", port))]
        yield [{"status": status()}]
        while not experiment.requests:  # a peer, whose requests come from the other server's proxy
            yield []
        client = servers[0]
        if experiment.peer:
            servers.append(Client(experiment.peer.number("port")))
            client = _behind_a_proxy(experiment.launches, checkpoint.with_name("trace"))
        plain = range(experiment.plain_waves)
        yield [_answer(reply) for number in plain for reply in _send(client, experiment, number)]
        for number in range(len(plain), len(experiment.requests)):
            yield _send(client, experiment, number)
        if not all(each.is_healthy() for each in servers):
            raise RuntimeError("The server is not healthy after its answers")
        yield [servers[0].counters()]


def _behind_a_proxy(launches: Sequence[Launch], trace: Path) -> Client:
    ports = {transfer.side(each): each.number("port") for each in launches}
    is_layerwise = transfer.connector(launches[0]) == transfer.LAYERWISE
    proxy = Proxy(ports["prefill"], ports["decode"], is_layerwise=is_layerwise)
    in_transfer = functools.partial(transfers.hold_the_next, trace, seconds=1, within=30)
    return Client(proxy.server_port, before_hanging_up=in_transfer)


def _start(experiment: Experiment, checkpoint: Path, port: int) -> Client:
    tokenizer = checkpoint.with_name("tokenizer")
    write_tokenizer(tokenizer, WORDS_OF_THE_PARSER.get(experiment.launch.model, ()))
    own: dict[str, Any] = {"host": HOST, "port": port, "tokenizer": str(tokenizer)}
    if experiment.launch.model == "gpt_oss" and is_release(">=0.18"):
        _do_without_harmony(tokenizer)
        # It always has a reasoning parser, and the small model never ends its reasoning.
        grammars = experiment.launch.settings("structured-outputs-config")
        own["structured-outputs-config"] = {**grammars, "enable_in_reasoning": True}
    if transfer.connector(experiment.launch) == transfer.DATADIST:
        _listen_on_loopback_only()
    if experiment.launch.dp > 1:
        own["data-parallel-address"] = HOST
    if is_release("<0.18"):  # later there is no such flag
        own["swap-space"] = 0
    words = ["vllm", "serve", str(checkpoint), *as_words({**experiment.launch.options, **own})]
    server = multiprocessing.get_context("fork").Process(target=_serve, args=[words])
    server.start()
    client = Client(port)
    while not client.is_healthy():
        if not server.is_alive():
            raise RuntimeError(f"The server ended with status {server.exitcode}")
        time.sleep(0.2)
    return client


def _do_without_harmony(folder: Path) -> None:
    """vLLM would download the vocabulary of gpt-oss's chat format. We send only token ids."""
    from vllm.entrypoints.openai.parser import harmony_utils

    os.environ["TIKTOKEN_ENCODINGS_BASE"] = str(folder)  # any other reader fails, and asks no host
    harmony_utils._harmony_encoding = SimpleNamespace(stop_tokens_for_assistant_actions=list)


def _listen_on_loopback_only() -> None:
    """On 0.10.0 this connector listens on all addresses, whatever it is told."""
    import zmq

    @watching(zmq.Socket, "bind")  # the workers are forked from here
    def bind(original: Function, socket: Any, address: str) -> Any:
        return original(socket, address.replace("//0.0.0.0:", f"//{HOST}:"))


def _serve(words: list[str]) -> None:
    from vllm.entrypoints.cli.main import main

    sys.argv = words
    try:
        main()
    except Exception:  # multiprocessing would first wait for the engines, which never end
        traceback.print_exc()
        os._exit(1)


def _send(client: Client, experiment: Experiment, number: int) -> list[Reply]:
    wave = experiment.requests[number]
    prompts = [each.prompt(seed=n and 1000 * number + n) for n, each in enumerate(wave)]
    if experiment.launch.speculation and number < experiment.plain_waves:
        wave = [each.asking(logprobs=None) for each in wave]  # or vLLM may draft nothing for it
    return client.send(zip(wave, prompts), pause=0.2 if experiment.quick else 0)


def _answer(reply: Reply) -> Answer:
    (choice,) = reply.choices
    return Answer(reply.prompt, choice.tokens, choice.likeliest or [{}] * len(choice.tokens))
