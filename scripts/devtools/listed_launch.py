"""One line of a file of launches, and the model that it names."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vllm_ascend_patches.lab import published
from vllm_ascend_patches.lab.eplb import shuffled_map
from vllm_ascend_patches.launch.checkpoint import DESCRIPTION, Unknown
from vllm_ascend_patches.launch.command import Command
from vllm_ascend_patches.launch.flags import as_words, parse
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.offers import read_offers
from vllm_ascend_patches.launch.weights import DYNAMIC

# GLM-4.6 and 4.7 have the shape of 4.5, and a longer context.
_LATER_GLM, _LONGER = r"glm4[67](?!flash)", {"max_position_embeddings": 202752}
# Names under which the same config.json is served.
_ALIASES = {
    r"r1|dsv3|kimik2": "deepseekv3",
    "qwen3coder30b": "qwen330ba3b",
    "qwen3235b": "qwen3235ba22b",
    _LATER_GLM: "glm45",
}
_OURS = {  # where MODELS lacks it
    "qwen15moe": "qwen2_moe",
    "mixtral8x7b": "mixtral",
    "hunyuana13b": "hunyuan_v1_moe",
    "minimaxm2": "minimax_m2",
    "gptoss120b": "gpt_oss",
    "hy3": "hy_v3",
}
# No release is held to these yet: in a model's name, and in the flags. DeepSeek-V4 and GLM-5 have
# sparse attention, C8 is a quantized KV cache, and Kimi-K2-Thinking has 4-bit weights.
_EXCUSED_MODELS = re.compile(
    r"V3\.2|Next|Qwen3\.[5-9]|VL|Omni|w4a|fp8|mxfp|V4|GLM-?5|w8a8c8|K2-Thinking", re.I
)
_EXCUSED_FLAGS = re.compile(
    r'"ray"|eagle|context-parallel|multistream\w*": true|Store|limit-mm-per-prompt', re.I
)


@dataclass(frozen=True)
class Listed:
    line: int
    release: str
    model: str
    soc: str
    variables: Mapping[str, str]
    flags: Mapping[str, Any]

    @classmethod
    def of(cls, line: int, text: str) -> Listed:
        row = json.loads(text)
        model, soc = row["model"] or "DeepSeek-V3", row["soc"] or "a3"
        return cls(line, row["vllm_ascend"], model, soc, dict(row["variables"]), dict(row["flags"]))

    @property
    def is_excused(self) -> bool:
        flags = json.dumps(self.flags)
        return bool(_EXCUSED_MODELS.search(self.model) or _EXCUSED_FLAGS.search(flags))

    @property
    def words(self) -> list[str]:
        return ["model", *as_words(self.flags)]

    def furnish(self, folder: Path, models: Path) -> Launch:
        """Writes the files that the launch names, as far as they are known."""
        if config := _config_of(self.model, models):
            (folder / "model").mkdir()
            (folder / "model/config.json").write_text(json.dumps(config))
            if "quantization" in self.flags:
                (folder / "model" / DESCRIPTION).write_text(json.dumps(self._description(config)))
        command = Command(self.words, self.variables, str(folder))
        launch = parse(command, self.soc, read_offers(self.release).flags)
        launch = replace(launch, release=self.release)
        with contextlib.suppress(Unknown):
            if name := launch.eplb_settings.get("expert_map_path"):
                fitting = shuffled_map(launch.ep, layers=launch.moe_layers, experts=launch.experts)
                (folder / Path(name).name).write_bytes(fitting)
        return launch

    def _description(self, config: Mapping[str, Any]) -> dict[str, str]:
        """ModelSlim's, by what the model's name says."""
        kinds = published.description(config, float_mtp="floatmtp" in self.model)
        experts = "W4A8_DYNAMIC" if "w4a8" in self.model.lower() else DYNAMIC
        return {name: experts if kind == DYNAMIC else kind for name, kind in kinds.items()}


def _config_of(name: str, models: Path) -> dict[str, Any] | None:
    def plain(text: str) -> str:
        return re.sub("[^a-z0-9]", "", text.lower())

    if re.search(r"V3\.2", name):  # its attention is sparse
        return None
    names = [plain(name), *(new for old, new in _ALIASES.items() if re.search(old, plain(name)))]
    files = [f for f in sorted(models.glob("*.json")) if any(plain(f.stem) in n for n in names)]
    if files:
        is_longer = re.search(_LATER_GLM, plain(name))
        return {**json.loads(files[0].read_bytes()), **(_LONGER if is_longer else {})}
    return next(
        (published.CONFIGS[model] for old, model in _OURS.items() if old in plain(name)), None
    )
