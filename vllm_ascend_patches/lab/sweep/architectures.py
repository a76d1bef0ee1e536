"""The text MoE architectures of this installation, from vLLM's and vllm-ascend's registries."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vllm_ascend_patches.lab.models import ARCHITECTURES, MODELS
from vllm_ascend_patches.lab.published import CONFIGS
from vllm_ascend_patches.plan.installation import Installation, is_release

_HAS_EXPERTS = re.compile(r"FusedMoE|fused_moe|num_local_experts|Deepseek\w+ForCausalLM")
# Their modules also hold a MoE model.
_DENSE = ("HunYuanDenseV1ForCausalLM", "PanguEmbeddedForCausalLM")
_QUANTIZED_MIXTRAL = "QuantMixtralForCausalLM"  # vLLM takes it for Mixtral's cases in W8A8
# Sparse attention, and the text part of a multimodal model.
_NOT_EMULATED = ("GlmMoeDsaForCausalLM", "Gemma4ForCausalLM")
# Their layers keep a recurrent state, as linear attention does. Before 0.18 they are refused.
_RECURRENT = ("minimax", "granitemoehybrid")


class Architectures(NamedTuple):
    models: list[str]  # keys of MODELS, which this transformers can build
    published: list[str]  # keys of CONFIGS, which this or a newer transformers can build
    not_checked: list[str]  # the other architectures


def find(installation: Installation) -> Architectures:
    from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES as BUILT

    model_types = {ARCHITECTURES.get(name, BUILT[name]): name for name in BUILT}
    published = {config["architectures"][0]: model for model, config in CONFIGS.items()}
    found = Architectures([], [], [])
    for architecture in sorted(set(_with_experts(installation)) - {*_DENSE, _QUANTIZED_MIXTRAL}):
        if architecture in published:
            found.published.append(published[architecture])
        if model_types.get(architecture) in _RECURRENT and is_release(">=0.18"):
            found.not_checked.append(architecture)
        elif model_types.get(architecture) in MODELS:
            found.models.append(model_types[architecture])
        elif architecture not in published:
            if architecture in model_types and architecture not in _NOT_EMULATED:
                raise LookupError(f"lab/published.yaml needs {model_types[architecture]}")
            found.not_checked.append(architecture)
    return found


def _with_experts(installation: Installation) -> Iterator[str]:
    """From the source: importing every model would take minutes, and some need CUDA."""
    models = installation.folders["vllm"] / "model_executor/models"
    registered: dict[str, Path] = {}
    for node in ast.parse((models / "registry.py").read_bytes()).body:
        if ast.unparse(node).startswith("_TEXT_GENERATION_MODELS = ") and hasattr(node, "value"):
            table = ast.literal_eval(node.value)
            registered = {name: _source(models, module) for name, (module, _) in table.items()}
    models = installation.folders["vllm_ascend"] / "models"
    if (models / "__init__.py").exists():
        entry = r'"(\w+ForCausalLM)",\s*"vllm_ascend\.models\.(\w+):'
        for name, module in re.findall(entry, (models / "__init__.py").read_text("utf-8")):
            if not registered.get(name):
                registered[name] = models / f"{module}.py"
    for name, source in registered.items():
        files = source.rglob("*.py") if source.is_dir() else [source]
        if any(_HAS_EXPERTS.search(file.read_text("utf-8")) for file in files):
            yield name


def _source(models: Path, module: str) -> Path:
    """The registry names a module beside it, or a package in full."""
    if module.startswith("vllm."):
        return models.parents[2].joinpath(*module.split("."))
    return models / f"{module}.py"
