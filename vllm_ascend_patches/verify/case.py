"""What a reproducer is made of. A patch's reproducer.py has a list of cases named CASES."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vllm_ascend_patches.verify.models import VOCABULARY

# The largest error in log-probability of a right engine, with room to spare. Faults give about 1.
TOLERANCE = {"float32": 1e-4, "float16": 0.02, "bfloat16": 0.1}


class Request(NamedTuple):
    prompt_tokens: int
    new_tokens: int = 8

    def prompt(self, seed: int) -> list[int]:
        return random.Random(seed).choices(range(1, VOCABULARY), k=self.prompt_tokens)


@dataclass(frozen=True)
class Launch:
    """An offline run of the whole engine on a tiny checkpoint."""

    model: str  # a key of models.MODELS
    soc: str = "a2"
    tp: int = 1
    expert_parallel: bool = False
    eager: bool = True
    dtype: str = "float32"
    workers: str = "fork"
    # One entry a data-parallel rank.
    requests: Sequence[Sequence[Request]] = ((Request(5), Request(11), Request(23)),)
    config: Mapping[str, Any] = field(default_factory=dict)  # changes to the model's config.json
    engine_args: Mapping[str, Any] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)
    plugin: str | None = None  # "module:function", installed as a vLLM plugin for this run
    files: Mapping[str, bytes] = field(default_factory=dict)  # put in the working directory
    probe: str | None = None  # "module:function", given each worker before and after the requests
    answer_within: float = 55  # seconds, on up to four ranks, after which the launch has hung
    w8a8: bool = False  # dynamic W8A8 MLPs in a bfloat16 model
    extension: bool = True  # whether vllm-ascend's compiled extension is there
    pp: int = 1
    # For breadth: DP ranks schedule in their callers' processes, and a pipeline waits for all its
    # requests, which makes runs repeatable. Eager mode does not trace vLLM's small helpers.
    quick: bool = False
    float_layers: Sequence[int] = ()  # that W8A8 leaves alone

    def __post_init__(self) -> None:
        if self.w8a8:
            object.__setattr__(self, "dtype", "bfloat16")

    @property
    def dp(self) -> int:
        return len(self.requests)

    @property
    def ranks(self) -> int:
        return self.dp * self.pp * self.tp

    @property
    def schedules_in_caller(self) -> bool:
        return self.pp == 1 and (self.dp == 1 or self.quick)  # a pipeline needs the engine's loop

    def settings(self) -> dict[str, Any]:
        """The engine's arguments."""
        # All of a rank's prompts fit into one step.
        tokens = max(128, *(sum(map(sum, requests)) for requests in self.requests))
        settings: dict[str, Any] = {
            "dtype": self.dtype,
            "tensor_parallel_size": self.tp,
            "pipeline_parallel_size": self.pp,
            "enable_expert_parallel": self.expert_parallel,
            "enforce_eager": self.eager,
            "max_model_len": tokens,
            "max_num_batched_tokens": tokens,
            "max_num_seqs": 8,
            "swap_space": 0,
            "seed": 0,
        }
        if self.w8a8:
            settings["quantization"] = "ascend"
        if not self.eager:
            sizes = [1, 2, 4, 8, 16]
            settings["compilation_config"] = {"level": 3, "cudagraph_capture_sizes": sizes}
        return {**settings, **self.engine_args}

    def __str__(self) -> str:
        sizes = {"DP": self.dp, "PP": self.pp}
        layout = "".join(f"{name}{n}x" for name, n in sizes.items() if n > 1) + f"TP{self.tp}"
        words = [self.model, layout, "EP" * self.expert_parallel, self.soc.upper()]
        words += [
            "eager" if self.eager else "graph",
            "W8A8" if self.w8a8 else self.dtype,
            "no-extension" * (not self.extension),
            "spawn" * (self.workers == "spawn"),
        ]
        return " ".join(filter(None, words))


@dataclass(frozen=True)
class Case:
    """A launch that fails without the patch, and how."""

    launch: Launch
    fails_as: str = "wrong-output"  # or "hang" or "crash"
    saying: str = ""  # a regular expression for the hang's or the crash's message
    exchange: str | None = None  # what must have run: "mc2", "all-to-all" or "all-gather"
    releases: Sequence[str] = ()  # default: all that have the fault
    hidden: bool = False  # by another fault, so it fails under the default set less its own patch
    refused_saying: str = ""  # where the patch's answer to this launch is a clear error
