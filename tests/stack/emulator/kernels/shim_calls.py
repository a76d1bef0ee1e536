"""The output types of each call form of the shim.

As a script it runs without the emulator, on the schemas and meta functions of a torch_npu wheel.
"""

import ast
import itertools
import json
import sys
import types
import zipfile

import torch
import yaml
from torch.utils._python_dispatch import TorchDispatchMode


def load_real_operators(path):
    with zipfile.ZipFile(path) as wheel:
        declared = wheel.read("torch_npu/csrc/aten/npu_native_functions_by_codegen.yaml")
        source = ast.parse(wheel.read("torch_npu/op_plugin/meta/_meta_registrations.py"))
    library = torch.library.Library("npu", "DEF")
    for entry in yaml.load(declared, yaml.CSafeLoader)["custom"]:
        library.define(entry["func"])
    sys.modules["torch_npu"] = torch.ops.npu
    sys.modules["torch_npu.utils._error_code"] = types.SimpleNamespace(
        ErrCode=types.SimpleNamespace(PARAM=0, TYPE=0, VALUE=0), ops_error=lambda code: ""
    )
    # torch_npu 2.10 asks the device for these. The answers are those of an A3 with CANN 9.1.
    sys.modules["torch_npu.npu.utils"] = types.SimpleNamespace(
        get_cann_version=lambda module="CANN": "9.1.0"
    )
    sys.modules["torch_npu.npu._backends"] = types.SimpleNamespace(get_soc_version=lambda: 253)
    for dtype in ("int4", "hifloat8", "float4_e2m1fn_x2", "float4_e1m2fn_x2", "float8_e8m0fnu"):
        setattr(torch.ops.npu, dtype, dtype)  # its own types, which no call of ours has
    namespace = {}
    exec(compile(source, "_meta_registrations.py", "exec"), namespace)
    return library, namespace  # torch forgets what they registered when they are collected


class Types(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, op, _, args=(), kwargs=None):
        result = op(*args, **(kwargs or {}))
        if op.namespace == "npu":
            outputs = [result] if torch.is_tensor(result) else result
            self.seen.append([str(op), *(f"{each.dtype}{list(each.shape)}" for each in outputs)])
        return result


def call_every_form(device):
    from vllm_ascend_patches import kernels

    def zeros(*shape, dtype=torch.bfloat16):
        return torch.zeros(shape, dtype=dtype, device=device)

    floats = kernels.Rows(zeros(5, 32))
    integers = kernels.Rows(zeros(5, 32, dtype=torch.int8), zeros(5, dtype=torch.float32))
    inputs = [(floats, False), (floats, True), (integers, True)]
    for (tokens, quantize), slots, width, cumulative in itertools.product(
        inputs, (1, 3), (48, 64), (False, True)
    ):
        experts = kernels.Int8Experts(
            [zeros(32, 2 * width, dtype=torch.int8)] * slots,
            [zeros(2 * width, dtype=torch.float32)] * slots,
            [zeros(width, 32, dtype=torch.int8)] * slots,
            [zeros(32)] * slots,
        )
        ids = kernels.route(zeros(5, 2, dtype=torch.int32), zeros(4, 8, dtype=torch.int32))
        rows, counts, places = kernels.dispatch(tokens, ids, range(slots), 12, quantize=quantize)
        groups = kernels.Ends(counts.values.cumsum(0)) if cumulative else counts
        kernels.combine(kernels.expert_mlp(rows, groups, experts), places, zeros(5, 2))
    kernels.choose_experts(zeros(5, 256), zeros(256), kernels.Rule(8, True, True, 8, 4))


def output_types(device):
    with Types() as watched:
        call_every_form(device)
    return watched.seen


if __name__ == "__main__":
    registrations = load_real_operators(sys.argv[1])
    print(json.dumps(output_types("meta")))
