"""MLAPO: all of MLA's work before a decode's attention, as csrc/mla_preprocess does it."""

from __future__ import annotations

import re
from typing import Any

import torch
from torch import Tensor

from .cache import write_slots
from .contract import emulated_only, require, require_dtype, require_range, require_shape
from .norms import normalize
from .quantization import integer_product

SCHEMA = (
    "mla_preprocess(Tensor hiddenState, Tensor wdqkv, Tensor? descale0, Tensor gamma1, "
    "Tensor? beta1, Tensor wuq, Tensor? descale1, Tensor gamma2, Tensor cos, Tensor sin, "
    "Tensor wuk, Tensor kv_cache, Tensor kv_cache_rope, Tensor slotmapping, Tensor? quant_scale0, "
    "Tensor? quant_offset0, Tensor? bias0, Tensor? quant_scale1, Tensor? quant_offset1, "
    "Tensor? bias1, Tensor? ctkv_scale, Tensor? q_nope_scale, str? cache_mode, str? quant_mode, "
    "bool? enable_inner_out, Tensor! q_out0, Tensor! kv_cache_out0, Tensor! q_out1, "
    "Tensor! kv_cache_out1, Tensor! inner_out) -> (Tensor q_out0, Tensor kv_cache_out0, "
    "Tensor q_out1, Tensor kv_cache_out1, Tensor inner_out)"
)
EARLIER_SCHEMA = re.sub(r", (bool\?|Tensor!?) (enable_)?inner_out", "", SCHEMA)  # of 0.11.0
# The kernel has these built in. Only the hidden size and the number of heads are free.
_LATENT, _ROPE, _NOPE, _QUERY_RANK, _EPSILON, _MOST_TOKENS = 512, 64, 128, 1536, 1e-6, 1024
_STRIP = 32  # columns of an int8 matrix that lie together in the NZ layout


def mla_preprocess(
    *,
    hiddenState: Tensor,
    wdqkv: Tensor,
    wuq: Tensor,
    wuk: Tensor,
    gamma1: Tensor,
    beta1: Tensor,
    gamma2: Tensor,
    cos: Tensor,
    sin: Tensor,
    slotmapping: Tensor,
    q_out0: Tensor,
    q_out1: Tensor,
    kv_cache_out0: Tensor,
    kv_cache_out1: Tensor,
    inner_out: Tensor,
    **others: Tensor,
) -> tuple[Tensor, ...]:
    """`others` has the modes, and each matmul's scales. The rest serves only other modes."""
    emulated_only("krope_ctkv", None, cache_mode=others["cache_mode"])
    emulated_only("per_tensor_quant_asymm", quant_mode=others["quant_mode"])
    emulated_only(False, None, enable_inner_out=others["enable_inner_out"])
    tokens, heads, dtype = len(hiddenState), len(wuk), hiddenState.dtype
    require_range(1, _MOST_TOKENS, tokens=tokens)
    # It gets bare pointers, so it would misread any other type or layout.
    require_dtype(torch.float16, torch.bfloat16, hiddenState=hiddenState)
    floats = {"gamma1": gamma1, "beta1": beta1, "gamma2": gamma2, "cos": cos, "sin": sin}
    floats.update(wuk=wuk, q_out0=q_out0, q_out1=q_out1, hiddenState=hiddenState)
    floats.update(kv_cache_out0=kv_cache_out0, kv_cache_out1=kv_cache_out1)
    require_dtype(dtype, **floats)
    require_dtype(torch.int32, slotmapping=slotmapping)
    for name, tensor in {**floats, "slotmapping": slotmapping}.items():
        require(tensor.is_contiguous(), f"{name} must be contiguous")
    require_shape(None, None, hiddenState=hiddenState)
    require_shape(_QUERY_RANK, gamma1=gamma1, beta1=beta1)
    require_shape(_LATENT, gamma2=gamma2)
    require_shape(heads, _NOPE, _LATENT, wuk=wuk)
    require_shape(tokens, heads, _LATENT, q_out0=q_out0)
    require_shape(tokens, heads, _ROPE, q_out1=q_out1)
    require_shape(tokens, _ROPE, cos=cos[:tokens], sin=sin[:tokens])
    require(slotmapping[:tokens] >= -1, "only the slot -1 is padding")

    widths = [_LATENT, _ROPE, _QUERY_RANK]
    down = _project(hiddenState, wdqkv, sum(widths), others, "0", dtype)
    latent, key_rope, query = down.split(widths, -1)
    query = normalize(query, gamma1, _EPSILON)[0].float() + beta1
    up = _project(query, wuq, heads * (_NOPE + _ROPE), others, "1", dtype)
    nope, rope = up.view(tokens, heads, -1).split([_NOPE, _ROPE], -1)
    angles = cos[:tokens, None], sin[:tokens, None]

    q_out0.copy_(torch.einsum("thn,hnl->thl", nope.float(), wuk.float()))
    q_out1.copy_(_rotate_halves(rope, *angles))
    latent = normalize(latent, gamma2, _EPSILON)[0].to(dtype)
    write_slots(kv_cache_out0, latent[:, None], slotmapping)
    write_slots(kv_cache_out1, _rotate_halves(key_rope[:, None], *angles).to(dtype), slotmapping)
    return q_out0, kv_cache_out0, q_out1, kv_cache_out1, inner_out


def without_inner_out(**arguments: Any) -> tuple[Tensor, ...]:
    arguments.update(enable_inner_out=False, inner_out=torch.empty(0))
    return mla_preprocess(**arguments)[:-1]


def _project(
    rows: Tensor, weight: Tensor, width: int, given: dict[str, Tensor], n: str, dtype: torch.dtype
) -> Tensor:
    """Static W8A8, with the scales whose names end in `n`."""
    scale, offset, bias, descale = (
        given[name + n] for name in ("quant_scale", "quant_offset", "bias", "descale")
    )
    require_dtype(dtype, quant_scale=scale)
    require_dtype(torch.int8, weight=weight, quant_offset=offset)
    require_dtype(torch.int32, bias=bias)
    require_dtype(torch.int64 if dtype == torch.float16 else torch.float32, descale=descale)
    require_shape(width, bias=bias, descale=descale)
    require_shape(1, rows.shape[1] // _STRIP, width, _STRIP, weight=weight)
    if descale.dtype == torch.int64:  # each holds the bits of a float32
        descale = descale.int().view(torch.float32)
    integers = (rows.float() / scale[0].float() + offset[0]).round().clamp(-128, 127)
    matrix = weight[0].transpose(1, 2).reshape(-1, width)
    return ((integer_product(integers, matrix) + bias) * descale).to(dtype)


def _rotate_halves(heads: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = heads.float().chunk(2, -1)
    return heads.float() * cos + torch.cat([-second, first], -1) * sin
