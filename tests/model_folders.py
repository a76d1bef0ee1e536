"""A model as an operator has it, less its weights."""

import json

FP8 = {"quantization_config": {"quant_method": "fp8", "weight_block_size": [128, 128]}}


def write(folder, config, kinds=None):
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    if kinds:
        (folder / "quant_model_description.json").write_text(json.dumps(kinds))
    return folder
