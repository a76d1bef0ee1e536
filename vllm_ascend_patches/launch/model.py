"""A launch: flags, variables, a checkpoint and a SoC, and what they come to."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from vllm_ascend_patches.launch.checkpoint import Checkpoint, Unknown

SOCS = ("a2", "a3")
# Each family of models has its own name for these settings.
EXPERT_COUNT = ("n_routed_experts", "num_experts", "num_local_experts", "moe_num_experts")
EXPERTS_PER_TOKEN = ("num_experts_per_tok", "moe_k", "moe_topk", "moe_top_k")
SHARED_EXPERT = (
    "n_shared_experts",
    "num_shared_experts",
    "moe_num_shared_experts",
    "shared_expert_intermediate_size",
    "use_mixed_mlp_moe",
)
_DTYPES = {"half": "float16", "float": "float32"}


@dataclass(frozen=True)
class Launch:
    """Each fact is worked out when it is asked for, or raises Unknown."""

    options: Mapping[str, Any]  # by the flag's long name; an Unknown stands for an unreadable value
    variables: Mapping[str, str]
    checkpoint: Checkpoint
    soc: str
    release: str = ""  # of vllm-ascend, once the launch is held against one
    unread_config: Unknown | None = None  # a --config file, which may hold any other option

    def option(self, flag: str, default: Any = None) -> Any:
        value = self.options.get(flag, self.unread_config or default)
        if isinstance(value, Unknown):
            raise value
        return default if value is None else value

    @cached_property
    def config(self) -> dict[str, Any]:
        """Of the text model, with the sections that some families nest it in laid flat."""
        config = {**self.checkpoint.config(), **self.settings("hf-overrides")}
        for section in ("thinker_config", "text_config", "llm_config", "ffn_config"):
            if isinstance(inner := config.get(section), dict):
                kept = {"model_type": config.get("model_type")} if section == "ffn_config" else {}
                config = {**config, **inner, **kept}
        if not isinstance(config.get("model_type"), str):
            raise Unknown("a model_type in the model's config.json")
        return config

    def setting(self, *names: str, default: Any = 0) -> Any:
        """The first of these numbers that config.json has."""
        name = next((name for name in names if self.config.get(name) is not None), None)
        value = default if name is None else self.config[name]
        value = value[0] if isinstance(value, list) and value else value  # one a layer or modality
        if not isinstance(value, (int, float)):
            raise Unknown(f"a number for {name} in the model's config.json")
        return value

    def number(self, flag: str, default: int = 1) -> int:
        text = str(self.option(flag, default)).strip()
        match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+(?=[kKmM]))?)([kKmM]?)", text)
        if not match or not float(match[1]):
            raise Unknown(f"a positive whole number for --{flag}, not {text!r}")
        return int(float(match[1]) * {"k": 1e3, "K": 2**10, "m": 1e6, "M": 2**20, "": 1}[match[2]])

    def switch(self, flag: str) -> bool:
        text = str(self.option(flag, False)).lower()
        if text not in ("true", "false"):
            raise Unknown(f"--{flag} without the value {text!r}")
        return text == "true"

    def settings(self, flag: str, *path: str) -> dict[str, Any]:
        """The JSON object of a flag, or a section of it."""
        found = self.option(flag, {})
        if flag == "compilation-config" and str(found).isdigit():
            found = {"level": int(found)}
        for key in path:
            found = found.get(key) or {} if isinstance(found, dict) else found
        if not isinstance(found, dict):
            raise Unknown(f"a JSON object for {'.'.join((f'--{flag}', *path))}")
        return found

    def variable(self, name: str) -> bool | None:
        text = self.variables.get(name, "").strip().lower()
        return text not in ("0", "false") if text else None

    @property
    def model(self) -> str:
        return str(self.config["model_type"])

    @property
    def experts(self) -> int:
        return int(self.setting(*EXPERT_COUNT))

    @property
    def tp(self) -> int:
        return self.number("tensor-parallel-size")

    @property
    def dp(self) -> int:
        if (size := self.number("data-parallel-size")) == 1:
            text = self.variables.get("VLLM_DP_SIZE", "").strip() or "1"
            if not text.isdecimal() or not int(text):
                raise Unknown(f"a positive whole number in VLLM_DP_SIZE, not {text!r}")
            return int(text)
        return size

    @property
    def pp(self) -> int:
        return self.number("pipeline-parallel-size")

    @property
    def ranks(self) -> int:
        """Of one pipeline stage."""
        return self.dp * self.tp

    @property
    def devices(self) -> int:
        return self.ranks * self.pp

    @property
    def expert_parallel(self) -> bool:
        return self.switch("enable-expert-parallel")

    @property
    def ep(self) -> int:
        return self.ranks if self.expert_parallel else 1

    @property
    def eager(self) -> bool:
        compilation = self.settings("compilation-config")
        level = compilation.get("mode", compilation.get("level", 3))
        return self.switch("enforce-eager") or str(level).upper() not in ("3", "VLLM_COMPILE")

    @property
    def dtype(self) -> str:
        name = str(self.option("dtype", "auto")).lower()
        if name == "auto":  # vLLM serves a float32 checkpoint in a half type
            stored = self.config.get("torch_dtype") or self.config.get("dtype")
            return "bfloat16" if stored == "bfloat16" else "float16"
        if _DTYPES.get(name, name) not in ("float16", "bfloat16", "float32"):
            raise Unknown(f"a --dtype that vLLM has, not {name!r}")
        return _DTYPES.get(name, name)

    @property
    def quantized(self) -> bool:
        return (
            str(self.option("quantization")) != "None"
            or bool(self.config.get("quantization_config"))
            or self.checkpoint.has_description()
        )

    @cached_property
    def expert_kinds(self) -> set[str]:
        """How the main model's experts are stored, such as "W8A8_DYNAMIC" or "FLOAT"."""
        if not self.quantized:
            return set()
        in_config = self.config.get("quantization_config")
        if isinstance(in_config, dict) and not self.checkpoint.has_description():
            description = in_config
        else:
            description = self.checkpoint.description()
        drafts = f".layers.{self.setting('num_hidden_layers')}."
        return {
            str(kind)
            for name, kind in description.items()
            if ".experts.0." in name and name.endswith(".weight") and drafts not in name
        }

    @property
    def eplb(self) -> set[str]:
        extra = self.settings("additional-config")
        keys = {
            "static": "expert_map_path",
            "dynamic": "dynamic_eplb",
            "record": "expert_map_record_path",
        }
        return {mode for mode, key in keys.items() if extra.get(key)}

    @property
    def redundant(self) -> int:
        count = self.settings("additional-config").get("init_redundancy_expert", 0)
        if not isinstance(count, int):
            raise Unknown("a whole number for init_redundancy_expert in --additional-config")
        return count
