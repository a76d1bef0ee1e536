"""Which quantized checkpoints load. tests/stack/engine/test_formats.py has the runs."""

from pathlib import Path

import pytest

from model_folders import write
from vllm_ascend_patches import formats
from vllm_ascend_patches.lab.published import QWEN
from vllm_ascend_patches.lab.rehearsal.limits import beyond_the_emulator
from vllm_ascend_patches.lab.seeded import Seeded
from vllm_ascend_patches.launch.features import FEATURES
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.offers import read_offers
from vllm_ascend_patches.plan.catalog import Catalog

BOTH = [formats.MODELSLIM, formats.COMPRESSED]
INT8 = {"num_bits": 8, "type": "int", "strategy": "channel"}
INT4 = {"num_bits": 4, "type": "int", "strategy": "group"}
PER_TOKEN = {**INT8, "strategy": "token", "dynamic": True}


def compressed(weights, inputs=None, targets="Linear", ignore="lm_head"):
    group = {"targets": [targets], "weights": weights, "input_activations": inputs}
    return {"quant_method": "compressed-tensors", "config_groups": {"0": group}, "ignore": [ignore]}


@pytest.mark.parametrize(
    ("settings", "has_experts", "says"),
    [
        (compressed(INT8, PER_TOKEN), False, None),
        (compressed(INT8, {**INT8, "strategy": "tensor"}), False, None),
        (compressed(INT8, {**PER_TOKEN, "symmetric": False}), False, "asymmetric"),
        (compressed({**INT8, "type": "float"}, PER_TOKEN), False, "W8A8 (float"),
        (compressed(INT8), False, "W8A16"),
        (compressed(INT4), False, "W4A16"),
        (compressed(INT4, targets="MoE"), True, None),
        (compressed(INT4), True, "targets ['Linear']"),
        (compressed(INT8, PER_TOKEN, ignore="re:.*shared_experts.*"), True, "experts in W8A8"),
        (compressed(INT8, PER_TOKEN, ignore="re:.*mlp.*"), True, None),
        (compressed(INT8, PER_TOKEN, ignore="re:("), True, None),
        (compressed(None), False, "weights in"),
        ({"quant_method": "GPTQ"}, False, "gptq weights"),
        ({"quant_method": "fp8", "lm_head.weight": "FLOAT"}, True, None),
    ],
)
def test_what_the_newest_release_loads(settings, has_experts, says):
    found = formats.unloadable(formats.method_of(settings), settings, BOTH, has_experts=has_experts)
    assert says in found if says else found is None


@pytest.mark.parametrize("release", Catalog().releases.values(), ids=Catalog().releases)
def test_the_trigger_and_a_rehearsal_agree_with_what_the_release_offers(release):
    checkpoint = Seeded("qwen3", {"quantization_config": compressed(INT8, PER_TOKEN)})
    launch = Launch({}, {}, checkpoint, "a2", release.name)
    offered = read_offers(release.name).quantizations
    loads = formats.COMPRESSED in offered
    assert FEATURES["unloadable-format"].is_in(launch) is not loads
    assert bool(list(beyond_the_emulator(launch, offered))) is loads  # else it shows the refusal


@pytest.mark.usefixtures("models")
def test_audit_reports_int8_experts_once(audit):
    write(Path("model"), {**QWEN, "quantization_config": compressed(INT8, PER_TOKEN)})
    report = audit("vllm serve model", "0.12.0")
    (found,) = [each for each in report["faults"] if each["id"] == "format-not-in-release"]
    assert (report["verdict"], "experts in W8A8" in found["summary"]) == ("exposed", True)
