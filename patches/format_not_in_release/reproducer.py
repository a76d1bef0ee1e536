"""Each launch fails before a weight is read, so only its config.json is in that format."""

from typing import Any

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Experiment, tiny

_INT8 = {"num_bits": 8, "type": "int", "strategy": "channel", "symmetric": True}
_W8A8 = {
    "targets": ["Linear"],
    "weights": _INT8,
    "input_activations": {**_INT8, "strategy": "token", "dynamic": True},
}


def _stored_as(method: str, **settings: Any) -> Experiment:
    config = {"quantization_config": {"quant_method": method, **settings}}
    return tiny("qwen3_moe", dtype="float16", options={"hf-overrides": config}, quick=True)


_FAILS = "KeyError|not supported in npu|Unable to find matching target"
_COMPRESSED = _stored_as(
    "compressed-tensors", format="int-quantized", config_groups={"all": _W8A8}, ignore=["lm_head"]
)

_FP8 = _stored_as("fp8", activation_scheme="dynamic", weight_block_size=[128, 128])
_AWQ = _stored_as("awq", bits=4, group_size=16, zero_point=True)


def _case(name: str, experiment: Experiment, releases: str) -> Case:
    refusal = f"cannot load {name} .* loads here: ascend"
    return Case(experiment, "crash", _FAILS, releases=releases, refused_saying=refusal)


CASES = [
    _case("compressed-tensors", _COMPRESSED, "<0.18"),
    _case("fp8", _FP8, "<0.23"),
    _case("awq", _AWQ, ">=0.18"),
]
