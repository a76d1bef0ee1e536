"""An adapter of the output layer is loaded, and no request names it."""

import json
from pathlib import Path
from typing import Any

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, tiny

_RANK = 8


def load_adapter(worker: Any) -> None:
    import torch
    from safetensors.torch import save_file
    from vllm.lora.request import LoRARequest

    folder, config = Path("adapter").resolve(), worker.model_config.hf_config
    folder.mkdir(exist_ok=True)
    shapes = {"A": (_RANK, config.hidden_size), "B": (config.vocab_size, _RANK)}
    generator = torch.Generator().manual_seed(0)
    weights = {
        f"base_model.model.lm_head.lora_{name}.weight": torch.randn(shape, generator=generator) / 4
        for name, shape in shapes.items()
    }
    save_file(weights, folder / "adapter_model.safetensors")
    settings = {"r": _RANK, "lora_alpha": _RANK, "target_modules": ["lm_head"]}
    (folder / "adapter_config.json").write_text(json.dumps(settings))
    worker.model_runner.add_lora(LoRARequest("adapter", 1, str(folder)))


_BASE = tiny("mixtral", dtype="float16", options={"enable-lora": True}, quick=True)

_MIXED = [[Request(5, 4).asking(model="self_attn"), Request(11, 4)]]
_LARGE_RANK = _BASE.but(model="qwen3", requests=_MIXED, options={"max-lora-rank": 128})

CASES = [
    Case(_BASE.but(probe=f"{__name__}:load_adapter"), releases="<0.13"),
    Case(_LARGE_RANK, releases=">=0.13"),
]
