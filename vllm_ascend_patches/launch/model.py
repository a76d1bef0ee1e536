"""A launch: flags, variables, a checkpoint and a SoC, and what they come to."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from vllm_ascend_patches import formats
from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.launch import gaps
from vllm_ascend_patches.launch.checkpoint import Checkpoint, Unknown
from vllm_ascend_patches.launch.weights import Weights, summarize
from vllm_ascend_patches.plan.matrix import in_range

SOCS = ("a2", "a3")
NGRAM = ("ngram", "[ngram]")  # in place of a draft model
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
LAYERS = ("num_layers", "num_hidden_layers", "n_layers", "n_layer")
HIDDEN_SIZE = ("hidden_size", "d_model", "n_embd")
HEADS = ("num_attention_heads", "n_heads", "n_head")
KV_HEADS = ("num_key_value_heads", "kv_n_heads")
_SECTIONS = ("thinker_config", "text_config", "llm_config", "attn_config", "ffn_config")
# No model comes near these. Beyond them, a check would run out of time or memory.
_LARGEST_COUNT, _LARGEST_SETTING = 2**14, 2**40
_DTYPES = {"half": "float16", "float": "float32"}


@dataclass(frozen=True)
class Launch:
    """Each fact is worked out when it is asked for, or raises Unknown."""

    options: Mapping[str, Any]  # by the flag's long name; an Unknown stands for an unreadable value
    variables: Mapping[str, str]
    checkpoint: Checkpoint
    soc: str
    release: str = ""  # of vllm-ascend, once the launch is held against one
    unread_options: Unknown | None = None  # a --config file or a word, which may hold any option
    folder: str = ""  # the working directory, if it is not ours
    misspelt: Sequence[str] = ()  # a sentence for each flag that the release lacks
    warnings: Sequence[str] = ()

    def option(self, flag: str, default: Any = None) -> Any:
        value = self.options.get(flag, self.unread_options or default)
        if isinstance(value, Unknown):
            raise value
        if gaps.has_gap(value):
            raise Unknown(gaps.need(value, f"--{flag}"))
        return default if value is None else value

    @cached_property
    def nested_config(self) -> dict[str, Any]:
        """config.json, with what flags change in it."""
        config = {**self.checkpoint.config(), **self.settings("hf-overrides")}
        if "rope-scaling" in self.options:
            config["rope_scaling"] = self.settings("rope-scaling")
        if "rope-theta" in self.options:
            config["rope_theta"] = self.fraction("rope-theta")
        return config

    @cached_property
    def config(self) -> dict[str, Any]:
        """Of the text model, with the sections that some families nest it in laid flat."""
        config = self.nested_config
        for section in _SECTIONS:
            if isinstance(inner := config.get(section), dict):
                is_a_part = section in ("attn_config", "ffn_config")
                kept = {"model_type": config.get("model_type")} if is_a_part else {}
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
        is_count = name in (*EXPERT_COUNT, *LAYERS, *HEADS, *KV_HEADS)
        if not (value in range(_LARGEST_COUNT) if is_count else abs(value) <= _LARGEST_SETTING):
            raise InputError(f"The model's config.json has {value} for {name}. Correct it.")
        return value

    def listed(self, name: str) -> list[Any]:
        values = self.config.get(name) or []
        if not isinstance(values, list):
            raise InputError(f"The model's config.json has no list for {name}. Correct it.")
        return values

    def fraction(self, flag: str) -> float:
        try:
            return float(self.option(flag))
        except (TypeError, ValueError):
            raise Unknown(f"a number for --{flag}") from None

    def number(self, flag: str, default: int = 1) -> int:
        text = str(self.option(flag, default)).strip()
        match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+(?=[kKmM]))?)([kKmM]?)", text)
        if not match or not float(match[1]):
            raise Unknown(f"a positive whole number for --{flag}, not {text!r}")
        number = float(match[1]) * {"k": 1e3, "K": 2**10, "m": 1e6, "M": 2**20, "": 1}[match[2]]
        if number < 1:
            raise InputError(f"--{flag} {text} is less than 1. Give a positive whole number.")
        return int(number)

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
        if gaps.has_gap(self.variables.get(name)):
            raise Unknown(gaps.need(self.variables[name], name))
        text = self.variables.get(name, "").strip().lower()
        return text not in ("0", "false") if text else None

    @property
    def model(self) -> str:
        return str(self.config["model_type"])

    @property
    def experts(self) -> int:
        return int(self.setting(*EXPERT_COUNT))

    @property
    def architectures(self) -> list[str]:
        return list(map(str, self.listed("architectures")))

    @property
    def is_multimodal(self) -> bool:
        return any(self.config.get(key) for key in ("vision_config", "audio_config"))

    @property
    def layers(self) -> int:
        return int(self.setting(*LAYERS))

    @property
    def moe_layers(self) -> int:
        dense = self.setting("first_k_dense_replace") + len(self.listed("mlp_only_layers"))
        step = self.setting("decoder_sparse_step", "moe_layer_freq", default=1) or 1
        return int((self.layers - dense) // step)

    @property
    def heads(self) -> int:
        return int(self.setting(*HEADS))

    @property
    def kv_heads(self) -> int:
        return int(self.setting(*KV_HEADS) or self.heads)

    @property
    def head_size(self) -> int:
        named = self.setting("qk_nope_head_dim", "head_dim")
        return int(named or (self.heads and self.setting(*HIDDEN_SIZE) // self.heads))

    @property
    def window(self) -> int:
        is_used = self.config.get("use_sliding_window", True)
        return int(self.setting("sliding_window")) if is_used else 0

    @property
    def max_model_len(self) -> int:
        named = int(self.setting("max_position_embeddings", "max_seq_len", "n_positions"))
        return self.number("max-model-len", named or 2048)

    @property
    def most_positions(self) -> int:
        """An upper bound on what vLLM derives, or 0."""
        rope = self.config.get("rope_scaling") or self.config.get("rope_parameters")
        factor = rope.get("factor") if isinstance(rope, dict) else None
        factor = factor if isinstance(factor, (int, float)) and 1 < factor < 2**20 else 1
        return int(max(self.setting("max_position_embeddings") * factor, 0))

    @property
    def is_longer_than_the_model(self) -> bool:
        is_allowed = self.variable("VLLM_ALLOW_LONG_MAX_MODEL_LEN") or self.setting(
            "model_max_length"
        )
        return not is_allowed and 0 < self.most_positions < self.max_model_len

    @property
    def layout(self) -> str:
        sizes = {"DP": self.dp, "PP": self.pp}
        parts = [f"{name}{size}" for name, size in sizes.items() if size > 1]
        return " x ".join([*parts, f"TP{self.tp}"]) + ", expert parallel" * self.expert_parallel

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
        short = self.option("-O", self.option("optimization-level", 3))
        if self.release and in_range(self.release, ">=0.12") and str(short) != "0":
            short = 3  # there it is a level of optimization, and only the lowest is eager
        level = compilation.get("mode", compilation.get("level", short))
        return self.switch("enforce-eager") or str(level).upper() not in ("3", "VLLM_COMPILE")

    @property
    def stored_dtype(self) -> str:
        stored = self.config.get("torch_dtype") or self.config.get("dtype")
        return str(stored) if stored in ("float16", "bfloat16") else self.dtype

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
    def quantization(self) -> str | None:
        """The method by which vLLM is asked to load the weights."""
        if settings := formats.stored_settings(self.config):
            return formats.method_of(settings)
        named = str(self.option("quantization"))
        return None if named == "None" else named

    def unloadable_weights(self, loadable: Sequence[str]) -> str | None:
        """In words, on a release that has these quantization methods."""
        if not (method := self.quantization) or not loadable:
            return None
        settings = formats.stored_settings(self.config)
        if self.release and in_range(self.release, ">=0.18"):
            return formats.unloadable_later(method, settings, loadable)
        return formats.unloadable(method, settings, loadable, has_experts=self.experts > 1)

    @property
    def quantized(self) -> bool:
        return bool(self.quantization) or self.checkpoint.has_description()

    @cached_property
    def description(self) -> dict[str, Any]:
        """How ModelSlim has stored each tensor, if it wrote the checkpoint."""
        if not self.quantized or self.quantization not in (None, "ascend"):
            return {}
        in_config = self.config.get("quantization_config")
        if isinstance(in_config, dict) and not self.checkpoint.has_description():
            return in_config
        return self.checkpoint.description()

    @cached_property
    def weights(self) -> Weights:
        return summarize(self.description, self.layers)

    @property
    def speculation(self) -> str | None:
        """The method: "mtp", "ngram", or another of vLLM's."""
        if not (settings := self.settings("speculative-config")):
            return None
        method, model = str(settings.get("method") or ""), settings.get("model")
        if method.endswith("mtp") or not (method or model):  # vLLM then looks for an MTP layer
            return "mtp"
        return method or ("ngram" if model in NGRAM else "a draft model")

    @property
    def drafts(self) -> int:
        """Per step and request."""
        count = self.settings("speculative-config").get("num_speculative_tokens") or 1
        if not isinstance(count, int):
            raise Unknown("a whole number for num_speculative_tokens in --speculative-config")
        return count if self.speculation else 0

    @property
    def runs_mtp_layer(self) -> bool:
        return self.speculation == "mtp" and bool(self.setting("num_nextn_predict_layers"))

    @property
    def eplb_settings(self) -> Mapping[str, Any]:
        """From 0.13.0 on, a group of their own takes the place of the plain ones."""
        group = self.settings("additional-config", "eplb_config")
        if group and self.release and in_range(self.release, ">=0.13"):
            return {**group, "init_redundancy_expert": group.get("num_redundant_experts", 0)}
        return self.settings("additional-config")

    @property
    def eplb(self) -> set[str]:
        extra = self.eplb_settings
        keys = {
            "static": "expert_map_path",
            "dynamic": "dynamic_eplb",
            "record": "expert_map_record_path",
        }
        return {mode for mode, key in keys.items() if extra.get(key)}

    @property
    def eplb_variables(self) -> dict[str, bool | None]:
        """Those that upstream asks for beside these kinds of EPLB, and how each is set."""
        names = {"dynamic": "DYNAMIC_EPLB", "record": "EXPERT_MAP_RECORD"}
        return {name: self.variable(name) for mode, name in names.items() if mode in self.eplb}

    @property
    def redundant(self) -> int:
        count = self.eplb_settings.get("init_redundancy_expert", 0)
        if not isinstance(count, int):
            raise Unknown("a whole number for init_redundancy_expert in --additional-config")
        return count
