"""The schemas against the kernels, and against the calls in the installed vllm-ascend."""

import ast
import importlib.util
import inspect
import re
from collections import defaultdict
from pathlib import Path

import pytest
import torch
import torch_npu

from vllm_ascend_patches.emulator.operators import NotEmulated
from vllm_ascend_patches.emulator.operators.fused_attention import fused_infer_attention_score
from vllm_ascend_patches.emulator.operators.library import shipped_release
from vllm_ascend_patches.emulator.operators.registry import FAKES, KERNELS
from vllm_ascend_patches.plan.installation import has_cann

SCHEMAS = {
    text.partition("(")[0]: torch._C.parse_schema(text)
    for texts in shipped_release()["schemas"].values()
    for text in texts
}
CALLEE = re.compile(r"(?:torch_npu(?:\.atb)?|torch\.ops\.(?:npu|atb))\.(_?npu_\w+(?:\.out)?)")


def parameters(overload):
    return {argument.name for argument in SCHEMAS[overload].arguments}


def binds(call, schema):
    positional = [argument.name for argument in schema.arguments if not argument.kwarg_only]
    given = positional[: len(call.args)] + [each.arg for each in call.keywords if each.arg]
    required = {argument.name for argument in schema.arguments if not argument.has_default_value()}
    spreads = any(each.arg is None for each in call.keywords)
    return (
        len(call.args) <= len(positional)
        and len(given) == len(set(given))
        and set(given) <= {argument.name for argument in schema.arguments}
        and (spreads or required <= set(given))
    )


def calls_in(tree):
    """Each call of an operator that has a schema here, with the overloads that it may mean."""
    for node in ast.walk(tree):
        match = isinstance(node, ast.Call) and CALLEE.fullmatch(ast.unparse(node.func))
        overloads = match and [each for each in SCHEMAS if match[1] in (each, each.split(".")[0])]
        if overloads:
            yield node, overloads


def keys_put_into_kwargs(function):
    for statement in ast.walk(function):
        is_simple = isinstance(statement, (ast.Assign, ast.Expr))
        if is_simple and re.match(r"\w*kwargs", ast.unparse(statement)):
            for node in ast.walk(statement):
                if isinstance(node, ast.Dict):
                    yield from (key.value for key in node.keys)
                elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
                    yield node.slice.value


@pytest.fixture(scope="module")
def upstream():
    root = Path(importlib.util.find_spec("vllm_ascend").origin).parent
    sources = {path.relative_to(root): path.read_text() for path in root.rglob("*.py")}
    for path in ("quantization/w8a8mxfp8.py", "quantization/methods/w8a8_mxfp8.py"):
        sources.pop(Path(path), None)  # for A5, whose torch_npu is another
    return {path: ast.parse(text) for path, text in sources.items() if "npu_" in text}


def test_every_upstream_call_binds(upstream):
    calls = [(path, *found) for path, tree in upstream.items() for found in calls_in(tree)]
    assert len(calls) > 80
    assert not [
        f"{path}:{call.lineno}"
        for path, call, overloads in calls
        if not any(binds(call, SCHEMAS[each]) for each in overloads)
    ]


def test_keywords_that_upstream_spreads_from_dicts_are_in_the_schemas(upstream):
    checked = set()
    for path, tree in upstream.items():
        functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        for function in functions:
            spread_into = [
                overload
                for call, overloads in calls_in(function)
                if any(each.arg is None for each in call.keywords)
                for overload in overloads
            ]
            if spread_into:
                source = ast.unparse(function)
                builders = [f for f in functions if "kwargs" in f.name and f"{f.name}(" in source]
                keys = {key for each in (function, *builders) for key in keys_put_into_kwargs(each)}
                keys -= {"y_dtype"}  # only for A5
                assert keys <= set().union(*map(parameters, spread_into)), (path, function.name)
                checked |= keys
    assert {"group_ep", "ep_send_counts"} <= checked


@pytest.mark.parametrize(
    "source",
    [
        "torch_npu.npu_swiglu(x, axis=1)",
        "torch_npu.npu_swiglu(x, 1, 2)",
        "torch_npu.npu_swiglu(x, input=x)",
        "torch_npu.npu_rms_norm(x)",
        "torch_npu.npu_moe_gating_top_k(x, 2, x)",
    ],
)
def test_a_wrong_call_fails_both_when_read_and_when_run(source):
    ((call, (overload,)),) = calls_in(ast.parse(source))
    assert not binds(call, SCHEMAS[overload])
    with pytest.raises(RuntimeError, match=overload):
        eval(source, {"torch_npu": torch_npu, "x": torch.ones(2, 4)})


@pytest.mark.parametrize("table", [KERNELS, FAKES], ids=["kernels", "fakes"])
def test_every_parameter_of_a_function_comes_from_its_schemas(table):
    offered = defaultdict(lambda: {"operator", "others", "workspace"})
    for overload, function in table.items():
        if overload in SCHEMAS or has_cann("8.3"):  # an older torch_npu lacks some
            offered[function] |= parameters(overload)
    for function, names in offered.items():
        taken = inspect.signature(function).parameters.values()
        # One with a default came with a later torch_npu.
        due = {each.name for each in taken if each.default is each.empty or has_cann("8.5")}
        if function is fused_infer_attention_score:  # v2 hands its own argument on
            due.discard("learnable_sink")
        assert due <= names, function


def test_upstreams_probes_are_answered_as_by_the_real_wheel():
    assert hasattr(torch_npu, "npu_moe_distribute_dispatch_v2")
    assert hasattr(torch_npu, "npu_moe_init_routing_quant") == has_cann("8.3")
    assert not hasattr(torch_npu, "npu_ring_mla")
    assert importlib.import_module("torch_npu.atb").npu_ring_mla is torch.ops.atb.npu_ring_mla


def test_an_operator_that_is_not_emulated_says_so():
    with pytest.raises(NotEmulated, match=r"torch_npu\.npu_anti_quant exists"):
        torch_npu.npu_anti_quant(torch.ones(2, 4).char(), torch.ones(4))
    with pytest.raises(NotEmulated, match=r"npu_format_cast\.Tensor exists"):
        torch_npu.npu_format_cast(torch.ones(2), torch.ones(2))
