"""What transformers makes of an answer: the independent reference."""

from __future__ import annotations

import copy
import functools
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Callable, TypeVar

import torch
import transformers
from packaging.version import Version
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES

from vllm_ascend_patches.lab import mtp_reference, newer_transformers
from vllm_ascend_patches.launch.differences import CannotRehearse

_Result = TypeVar("_Result")
_NEWER = "newer-transformers"  # a file in a reference's folder, with the version that wrote it
_NOT_FOR_THE_REFERENCE = ("model_type", "auto_map", "quantization_config", "torch_dtype", "dtype")


def create(config: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Writes a model with random weights. Returns its settings, with the defaults filled in."""
    prepare(folder, config["model_type"])
    newer = [
        v for v in newer_transformers.VERSIONS if Version(v) > Version(transformers.__version__)
    ]
    for version in ["", *newer]:
        if version:
            (folder / _NEWER).write_text(version)
        try:
            if settings := ask(_create, folder, config):
                return settings
        except CannotRehearse:
            raise
        except Exception as error:  # whatever transformers finds wrong with a stranger's config
            raise CannotRehearse(f"this model, as transformers cannot build it: {error}") from error
    raise CannotRehearse(
        f"model type {config['model_type']}, as transformers has no reference for it, and no code "
        "from the model's folder is run"
    )


def prepare(folder: Path, model_type: str) -> None:
    """transformers 5 mixes up the two widths of DBRX's experts, so there the last 4 answers."""
    folder.mkdir(parents=True, exist_ok=True)
    if model_type == "dbrx" and Version(transformers.__version__).major >= 5:
        (folder / _NEWER).write_text(newer_transformers.VERSIONS[0])


def ask(question: Callable[..., _Result], folder: Path, *args: Any) -> _Result:
    """Calls a function of this module under the transformers that wrote the folder."""
    if not (folder / _NEWER).exists():
        return question(folder, *args)
    result: _Result = newer_transformers.call(
        (folder / _NEWER).read_text(), question, folder, *args
    )
    return result


def log_probabilities(
    folder: Path, prompts: Sequence[Sequence[int]], answers: Sequence[Sequence[int]]
) -> list[torch.Tensor]:
    """For each answer, a row of float32 log-probabilities at each of its tokens.

    The reference is fed the answer's own tokens, so one early difference does not spoil the rest.
    """
    rows = [_logits(_kept(folder), [*prompt, *answer]) for prompt, answer in zip(prompts, answers)]
    return [row[len(prompt) - 1 : -1].log_softmax(-1) for row, prompt in zip(rows, prompts)]


def draft_log_probabilities(
    folder: Path, steps: Sequence[tuple[Sequence[int], Sequence[int]]], passes_normed: bool
) -> list[list[torch.Tensor]]:
    """For each context and the drafts that follow it, the MTP layer's row for each draft."""
    layer = _kept_with_mtp(folder)[1]
    assert layer
    return [list(layer.rows(context, drafts, passes_normed)) for context, drafts in steps]


def logits(folder: Path, sequences: Sequence[Sequence[int]]) -> list[torch.Tensor]:
    return [_logits(_kept(folder), tokens) for tokens in sequences]


def greedy(folder: Path, prompt: Sequence[int], count: int) -> list[int]:
    tokens = list(prompt)
    for _ in range(count):
        tokens.append(int(_logits(_kept(folder), tokens)[-1].argmax()))
    return tokens[len(prompt) :]


def inputs(folder: Path, names: str, prompts: Sequence[Sequence[int]]) -> dict[str, torch.Tensor]:
    """A row for each token that enters a module whose name ends as the pattern `names`."""
    model = _load(folder)
    seen: dict[str, list[torch.Tensor]] = {}

    def keep(name: str, module: Any, args: Sequence[torch.Tensor]) -> None:
        seen.setdefault(name, []).append(args[0].flatten(0, -2))

    for name, module in model.named_modules():
        if re.search(names, name):
            module.register_forward_pre_hook(functools.partial(keep, name))
    mtp = mtp_reference.split_off(model, folder)
    for prompt in prompts:
        if mtp:  # it runs the model too, and its later drafts start from other states
            list(mtp.rows(prompt, drafts=prompt[:2]))
        else:
            _logits(model, prompt)
    return {name: torch.cat(rows) for name, rows in seen.items()}


def _create(folder: Path, config: Mapping[str, Any]) -> dict[str, Any] | None:
    built = {name.lower(): key for key, name in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.items()}
    named = [built.get(name.lower()) for name in config.get("architectures") or ()]
    model_type = next(
        (key for key in [config["model_type"], *named] if key in built.values()), None
    )
    if model_type is None:
        return None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    settings = {key: value for key, value in config.items() if key not in _NOT_FOR_THE_REFERENCE}
    settings.setdefault("pad_token_id", None)  # a default may lie beyond the small vocabulary
    model = transformers.AutoModelForCausalLM.from_config(
        transformers.AutoConfig.for_model(model_type, **copy.deepcopy(settings))
    )
    model.save_pretrained(folder)
    return dict(model.config.to_diff_dict())


def _logits(model: Any, tokens: Sequence[int]) -> torch.Tensor:
    ids = torch.tensor([tokens])
    with torch.no_grad():  # without a mask, 4.52 fails beyond Llama 4's first chunk
        logits: torch.Tensor = model(ids, attention_mask=ids >= 0, use_cache=False).logits[0]
    return logits


def _load(folder: Path) -> Any:
    model = transformers.AutoModelForCausalLM.from_pretrained(folder).float().eval()
    for block in model.modules():
        if type(block).__name__ == "Llama4TextMoe":
            block.forward = functools.partial(_token_by_token, block.forward)
        elif type(block).__name__ == "DeepseekV2Moe":  # 5.5 reads this, and never sets it
            block.num_experts = model.config.n_routed_experts
        elif type(block).__name__ == "DeepseekV2Attention":
            block.scaling = block.qk_head_dim**-0.5 * _yarn_scale(model.config.rope_scaling or {})
    return model


@functools.lru_cache(maxsize=4)
def _kept_with_mtp(folder: Path) -> tuple[Any, mtp_reference.MtpLayer | None]:
    model = _load(folder)
    mtp = mtp_reference.split_off(model, folder)
    return mtp.target if mtp else model, mtp


def _kept(folder: Path) -> Any:
    return _kept_with_mtp(folder)[0]


def _token_by_token(forward: Any, states: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """transformers 4.55 mixes up the routing weights of different tokens in Llama 4's block."""
    return tuple(map(torch.cat, zip(*map(forward, states.split(1, dim=1)))))


def _yarn_scale(rope: Mapping[str, Any]) -> float:
    """DeepSeek scales attention by this. transformers does so for V3, but leaves it out for V2."""
    return float(1 + 0.1 * rope.get("mscale_all_dim", 0) * math.log(rope.get("factor", 1))) ** 2
