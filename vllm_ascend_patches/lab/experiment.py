"""What the lab runs: a launch on a tiny checkpoint, the requests that it gets, and instruments."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from vllm_ascend_patches.emulator.launch import EXTENSION_VARIABLE
from vllm_ascend_patches.lab.seeded import Seeded
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.shaped import VOCABULARY, Shaped

BLOCK = 128  # tokens in a block of the KV cache
PEERS_FOLDER = "peer"  # its working directory, within the launch's
_WORKERS_VARIABLE = "VLLM_WORKER_MULTIPROC_METHOD"
_FLAGS = {
    "tp": "tensor-parallel-size",
    "pp": "pipeline-parallel-size",
    "expert_parallel": "enable-expert-parallel",
    "eager": "enforce-eager",
    "dtype": "dtype",
}
_OF_THE_CHECKPOINT = {
    "model": "model",
    "config": "changes",
    "w8a8": "w8a8",
    "float_layers": "float_layers",
    "bias_offset": "bias_offset",
}
_SMALL_GRAPHS = {"level": 3, "cudagraph_capture_sizes": [1, 2, 4, 8, 16]}
_PLAIN = {
    "temperature": 0,
    "repetition_penalty": 1,
    "ignore_eos": True,
    "logprobs": 5,
    "skip_special_tokens": False,
}
# The fields that make a request one of the kinds in launch/requests.py.
_FIELDS_OF_KIND = {
    "grammar": "structured_outputs",
    "logprobs": "logprobs",
    "prompt-logprobs": "prompt_logprobs",
    "sampling": "temperature repetition_penalty frequency_penalty logit_bias allowed_token_ids",
    "logits-processor": "logit_bias min_p min_tokens",
    "allowed-tokens": "allowed_token_ids",
    "seed": "seed",
    "stop-string": "stop",
    "several-answers": "n",
    "own-id": "request_id",
    "thinking-budget": "thinking_token_budget",
}


class Request(NamedTuple):
    """With only its lengths it is plain: greedy, and as long as it may be. Others need a server."""

    prompt_tokens: int
    new_tokens: int = 8
    fields: Mapping[str, Any] = {}  # of the completions API
    pattern: str = ""  # a regular expression for all that its grammar allows
    story: int | None = None  # the prompts of one story start alike
    hangs_up_after: int | None = None  # so many events of its stream
    is_invalid: bool = False  # the server must answer with status 400, or a fix abort it

    @property
    def is_plain(self) -> bool:
        return self == Request(self.prompt_tokens, self.new_tokens)

    @property
    def adapter(self) -> str | None:
        """The offline engine takes `model` for the targets of a LoRA adapter (lab/adapters.py)."""
        return self.fields.get("model")

    @property
    def settings(self) -> dict[str, Any]:
        return {**_PLAIN, "max_tokens": self.new_tokens, **self.fields}

    @property
    def kinds(self) -> set[str]:
        kinds = {kind for kind, of in _FIELDS_OF_KIND.items() if set(of.split()) & set(self.fields)}
        return kinds | {"invalid"} if self.is_invalid else kinds

    def asking(self, **fields: Any) -> Request:
        return self._replace(fields={**self.fields, **fields})

    def prompt(self, seed: int) -> list[int]:
        if "prompt" in self.fields:
            return list(self.fields["prompt"])
        chance = random.Random(seed if self.story is None else f"story {self.story}")
        return chance.choices(range(1, VOCABULARY), k=self.prompt_tokens)

    def __str__(self) -> str:
        fields = f" and {', '.join(self.fields)}" if self.fields else ""
        return f"a request with {self.prompt_tokens} tokens{fields}"


class Answer(NamedTuple):
    prompt: list[int]
    tokens: list[int]
    log_probabilities: list[dict[int, float]]  # of each step's likeliest tokens
    adapter: str | None = None


@dataclass(frozen=True)
class Experiment:
    launch: Launch
    requests: Sequence[Sequence[Request]] = ()  # for each DP rank; if served, in waves
    plugin: str | None = None  # "module:function", installed as a vLLM plugin for this run
    files: Mapping[str, bytes] = field(default_factory=dict)  # put in the working directory
    probe: str | None = None  # "module:function", given each worker before and after the requests
    answer_within: float = 55  # seconds, on up to four ranks, after which the launch has hung
    # DP ranks schedule in their callers' processes, and a pipeline waits for all its requests,
    # which makes runs repeatable. So does a server, whose first wave also arrives in order.
    # Eager mode does not trace vLLM's small helpers.
    quick: bool = False
    served: bool = False  # by `vllm serve`, over HTTP, in place of vLLM's offline engine
    peer: Launch | None = None  # the other server, where prefill and decode are apart

    @property
    def checkpoint(self) -> Seeded | Shaped:
        assert isinstance(self.launch.checkpoint, (Seeded, Shaped))
        return self.launch.checkpoint

    @property
    def launches(self) -> list[Launch]:
        """The peer serves the same checkpoint."""
        peers = [replace(self.peer, checkpoint=self.checkpoint)] if self.peer else []
        return [self.launch, *peers]

    @property
    def devices(self) -> int:
        return sum(each.devices for each in self.launches)

    @property
    def has_extension(self) -> bool:
        return self.launch.variable(EXTENSION_VARIABLE) is not False

    @property
    def adapters(self) -> list[str]:
        return sorted({each.adapter for wave in self.requests for each in wave if each.adapter})

    @property
    def plain_waves(self) -> int:
        """How many come before the first request that is not plain."""
        is_plain = [all(each.is_plain for each in wave) for wave in self.requests]
        return [*is_plain, False].index(False)

    @property
    def request_kinds(self) -> set[str]:
        kinds = {kind for wave in self.requests for each in wave for kind in each.kinds}
        step = self.launch.number("max-num-batched-tokens", 2048)
        if any(sum(each.prompt_tokens for each in wave) > step for wave in self.requests):
            kinds.add("chunks")
        needs = [sum(math.ceil(sum(r[:2]) / BLOCK) for r in wave) for wave in self.requests]
        blocks = max(needs, default=0)
        has_room = blocks < self.launch.number("num-gpu-blocks-override", 2**20)  # one is reserved
        return kinds if has_room else kinds | {"preemption"}

    @property
    def schedules_in_caller(self) -> bool:
        """A pipeline needs the engine's own loop, and so do drafts and async scheduling."""
        if self.launch.speculation or self.launch.switch("async-scheduling"):
            return False
        return not self.served and self.launch.pp == 1 and (self.launch.dp == 1 or self.quick)

    def but(self, **changes: Any) -> Experiment:
        """The same experiment, but for its own fields, or for these short forms.

        - Flags: tp, pp, expert_parallel, eager, dtype, and any other under `options`.
        - The checkpoint: model, config, w8a8, float_layers; in a published shape, bias_offset.
        - The machine: soc, workers ("fork" or "spawn"), extension, and `variables`.
        """
        options = {**self.launch.options, **_options_for(changes)}
        variables = {**self.launch.variables, **_variables_for(changes)}
        seeded = {name: changes[key] for key, name in _OF_THE_CHECKPOINT.items() if key in changes}
        launch = Launch(
            {flag: value for flag, value in options.items() if value is not None},
            variables,
            replace(self.checkpoint, **seeded),
            changes.get("soc", self.launch.soc),
        )
        short_forms = {*_FLAGS, *_OF_THE_CHECKPOINT}
        short_forms |= {"options", "soc", "workers", "extension", "variables"}
        own = {name: value for name, value in changes.items() if name not in short_forms}
        return replace(self, launch=launch, **own)

    def __str__(self) -> str:
        launch = self.launch
        sizes = {"DP": launch.dp, "PP": launch.pp}
        words = [
            launch.model,
            "".join(f"{name}{size}x" for name, size in sizes.items() if size > 1)
            + f"TP{launch.tp}",
            "EP" if launch.expert_parallel else "",
            launch.soc.upper(),
            "eager" if launch.switch("enforce-eager") else "graph",
            "W8A8" if launch.quantized else launch.dtype,
            "" if self.has_extension else "no-extension",
            "spawn" if launch.variables[_WORKERS_VARIABLE] == "spawn" else "",
        ]
        return " ".join(filter(None, words))


def tiny(model: str, **changes: Any) -> Experiment:
    """Three requests to one eager rank of an A2, in float32. `changes` are those of `but`."""
    options = {"dtype": "float32", "max-num-seqs": 8, "swap-space": 0, "seed": 0}
    plain = Experiment(Launch(options, {}, Seeded(model), "a2")).but(
        tp=1,
        pp=1,
        expert_parallel=False,
        eager=True,
        workers="fork",
        requests=[[Request(5), Request(11), Request(23)]],
    )
    return plain.but(**changes)


def served(model: str, waves: Sequence[Sequence[Request]], **changes: Any) -> Experiment:
    """Like `tiny`, but a server in float16 gets these waves."""
    server = tiny(model, dtype="float16", served=True).but(**changes)
    return replace(server, requests=waves)


def with_torchair(experiment: Experiment, **settings: Any) -> Experiment:
    """TorchAir's graphs take the place of vLLM's."""
    extra = experiment.launch.settings("additional-config")
    extra = {**extra, "torchair_graph_config": {"enabled": True, **settings}}
    options = {"enforce-eager": False, "compilation-config": None, "additional-config": extra}
    return experiment.but(options=options)


def tiny_under_torchair(**changes: Any) -> Experiment:
    """A tiny DeepSeek-V3 in float16, with as many heads as the oldest release's graphs take."""
    heads = dict.fromkeys(["num_attention_heads", "num_key_value_heads"], 32 * changes.get("tp", 1))
    config = {**heads, **changes.pop("config", {})}
    eager = tiny("deepseek_v3", dtype="float16", config=config).but(**changes)
    return with_torchair(eager, graph_batch_sizes=[8])  # one graph, as each takes seconds


def _options_for(changes: Mapping[str, Any]) -> dict[str, Any]:
    """None takes a flag away."""
    options = {flag: changes[name] for name, flag in _FLAGS.items() if name in changes}
    if "eager" in changes:
        options["compilation-config"] = None if changes["eager"] else _SMALL_GRAPHS
    if "w8a8" in changes:
        options["quantization"] = "ascend" if changes["w8a8"] else None
    if changes.get("w8a8"):
        options["dtype"] = "bfloat16"
    if "requests" in changes:
        # All of a rank's requests fit into one step.
        tokens = max(128, *(sum(sum(each[:2]) for each in rank) for rank in changes["requests"]))
        options["max-model-len"] = options["max-num-batched-tokens"] = tokens
        options["data-parallel-size"] = len(changes["requests"])
    return {**options, **changes.get("options", {})}


def _variables_for(changes: Mapping[str, Any]) -> dict[str, str]:
    variables = dict(changes.get("variables", {}))
    if "workers" in changes:
        variables[_WORKERS_VARIABLE] = changes["workers"]
    if "extension" in changes:
        variables[EXTENSION_VARIABLE] = str(int(changes["extension"]))
    return variables
