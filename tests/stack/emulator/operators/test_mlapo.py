"""MLAPO's kernel against MLA's formulas, on weights in the layout that vllm-ascend prepares."""

import importlib

import pytest
import torch

from vllm_ascend_patches.emulator.operators import ContractError, NotEmulated
from vllm_ascend_patches.plan.installation import is_release

pytestmark = pytest.mark.releases(">=0.11")

TOKENS, HIDDEN, HEADS = 3, 64, 2
SLOTS = torch.tensor([5, -1, 2], dtype=torch.int32)


class Projection:
    """In static W8A8."""

    def __init__(self, inputs, outputs, dtype):
        self.weight = torch.randint(-127, 128, (outputs, inputs), dtype=torch.int8)
        self.bias = torch.randint(-9000, 9000, (outputs,), dtype=torch.int32)
        self.descale = (1 + torch.rand(outputs)) / (4000 * inputs**0.5)
        self.scale, self.dtype = torch.tensor([0.03], dtype=dtype), dtype

    def __call__(self, rows):
        integers = (rows.double() / self.scale.double() + 7).round().clamp(-128, 127)
        return ((integers @ self.weight.double().T + self.bias) * self.descale).to(self.dtype)

    def arguments(self, name, number):
        from vllm_ascend.attention.utils import transdata

        bits = self.descale.view(torch.int32).long()
        return {
            name: transdata(self.weight, block_size=(16, 32))[None].contiguous(),
            f"descale{number}": bits if self.dtype == torch.float16 else self.descale,
            f"bias{number}": self.bias,
            f"quant_scale{number}": self.scale,
            f"quant_offset{number}": torch.tensor([7], dtype=torch.int8),
        }


def prepared(dtype):
    down, up = Projection(HIDDEN, 2112, dtype), Projection(1536, HEADS * 192, dtype)
    angles = (6 * torch.rand(TOKENS, 32)).repeat(1, 2)
    floats = {
        "hiddenState": torch.randn(TOKENS, HIDDEN),
        "gamma1": 0.5 + torch.rand(1536),
        "beta1": torch.randn(1536) / 2,
        "gamma2": 0.5 + torch.rand(512),
        "cos": angles.cos(),
        "sin": angles.sin(),
        "wuk": torch.randn(HEADS, 128, 512) / 11,
        "q_out0": torch.zeros(TOKENS, HEADS, 512),
        "q_out1": torch.zeros(TOKENS, HEADS, 64),
        "kv_cache_out0": torch.zeros(2, 4, 1, 512),
        "kv_cache_out1": torch.zeros(2, 4, 1, 64),
        "inner_out": torch.zeros(0),
    }
    given = {name: each.to(dtype) for name, each in floats.items()}
    given.update(down.arguments("wdqkv", 0), **up.arguments("wuq", 1), slotmapping=SLOTS)
    given.update(kv_cache=given["kv_cache_out0"], kv_cache_rope=given["kv_cache_out1"])
    given.update(cache_mode="krope_ctkv", quant_mode="per_tensor_quant_asymm")
    given.update(ctkv_scale=None, q_nope_scale=None, enable_inner_out=False)
    return given, down, up


def preprocess(**arguments):
    importlib.import_module("vllm_ascend.vllm_ascend_C")
    if is_release("<0.12"):
        arguments = {name: each for name, each in arguments.items() if "inner_out" not in name}
    torch.ops._C_ascend.mla_preprocess(**arguments)


def normed(rows, gamma):
    return torch.nn.functional.rms_norm(rows.double(), gamma.shape, gamma.double(), 1e-6)


@pytest.mark.parametrize("half", [torch.float16, torch.bfloat16], ids=str)
def test_it_gives_the_queries_and_fills_the_cache(half):
    given, down, up = prepared(half)
    preprocess(**given)

    turn = torch.complex(given["cos"][:, :32].double(), given["sin"][:, :32].double())

    def rotated(rows):
        turned = torch.complex(rows[:, :32].double(), rows[:, 32:].double()) * turn
        return torch.cat([turned.real, turned.imag], 1)

    def assert_near(actual, exact):
        step = torch.finfo(half).eps
        torch.testing.assert_close(actual.double(), exact, rtol=step, atol=2 * step)

    latent, key, query = down(given["hiddenState"]).split([512, 64, 1536], 1)
    queries = up(normed(query, given["gamma1"]) + given["beta1"]).double()
    for head, part in enumerate(queries.chunk(HEADS, 1)):
        assert_near(given["q_out0"][:, head], part[:, :128] @ given["wuk"][head].double())
        assert_near(given["q_out1"][:, head], rotated(part[:, 128:]))
    for cache, rows in (
        (given["kv_cache"], normed(latent, given["gamma2"])),
        (given["kv_cache_rope"], rotated(key)),
    ):
        expected = torch.zeros(8, rows.shape[1], dtype=torch.float64)
        expected[5], expected[2] = rows[0], rows[2]
        assert_near(cache.view(8, -1), expected)


@pytest.mark.parametrize(
    ("change", "error", "saying"),
    [
        ({"gamma1": torch.ones(64).bfloat16()}, ContractError, r"shape \[1536\]"),
        ({"beta1": torch.ones(1536)}, ContractError, "beta1 must be torch.bfloat16"),
        ({"slotmapping": SLOTS.long()}, ContractError, "slotmapping must be torch.int32"),
        ({"hiddenState": torch.ones(1025, HIDDEN).bfloat16()}, ContractError, "1 to 1024"),
        ({"wdqkv": torch.ones(2112, HIDDEN, dtype=torch.int8)}, ContractError, "must have shape"),
        ({"cache_mode": "nzcache"}, NotEmulated, "cache_mode"),
    ],
)
def test_it_refuses_what_the_kernel_would_misread(change, error, saying):
    with pytest.raises(error, match=saying):
        preprocess(**{**prepared(torch.bfloat16)[0], **change})
