"""The shim's calls against the schemas and meta functions of this stack's real torch_npu."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import torch  # noqa: F401  (it installs the emulator, so it comes first)

from vllm_ascend_patches.emulator.operators.library import shipped_release

CALLS = Path(__file__).with_name("shim_calls.py")
SCHEMAS = Path(__file__).parents[4] / "scripts" / "schemas"


def output_of(*command, env=None):
    result = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()[-1]


def test_every_call_form_binds_and_has_the_real_output_types():
    not_emulated = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    wheel = output_of(SCHEMAS, "--wheel", shipped_release()["torch_npu"], env=not_emulated)
    real = json.loads(output_of(sys.executable, CALLS, wheel, env=not_emulated))
    assert runpy.run_path(str(CALLS))["output_types"]("cpu") == real
    assert {call[0].split(".")[1] for call in real} == {
        "npu_moe_init_routing_v2",
        "npu_dynamic_quant",
        "npu_grouped_matmul",
        "npu_dequant_swiglu_quant",
        "npu_swiglu",
        "npu_moe_gating_top_k",
        "npu_moe_token_unpermute",
    }
