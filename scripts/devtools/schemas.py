"""Write the emulator's operator schemas from the published torch_npu wheels."""

from __future__ import annotations

import argparse
import ast
import re
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import yaml

from devtools import stack, wheels
from devtools.workspace import CACHE, REPO, exclusive, update
from vllm_ascend_patches.emulator import operator_lists
from vllm_ascend_patches.launch.engine_features import WITH_TORCHAIR
from vllm_ascend_patches.plan.matrix import in_range

_OPERATORS = REPO / "vllm_ascend_patches" / "emulator" / "operators"
_REGISTERS_A_CONVERTER = "register_fx_node_ge_converter"


def _published(version: str) -> Path:
    path = CACHE / "torch-npu" / f"{version}.whl"
    with exclusive(path):
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                wheels.download("torch-npu", version, Path(scratch)).rename(path)
    return path


def _emulated_names() -> set[str]:
    """Read from the decorators, because importing the kernels would need torch."""
    return {
        ast.literal_eval(overload).partition(".")[0]
        for path in _OPERATORS.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("emulates", "fakes")
        for overload in node.args
    }


def _npu_overloads(wheel: zipfile.ZipFile) -> set[str]:
    source = wheel.read("torch_npu/csrc/aten/npu_native_functions_by_codegen.yaml")
    declared = yaml.load(source, yaml.CSafeLoader)
    overloads = {entry["func"].partition("(")[0] for entry in declared["custom"]}
    return {overload for overload in overloads if overload.lstrip("_").startswith("npu_")}


def _atb_names(wheel: zipfile.ZipFile) -> dict[str, list[str]]:
    lists = {
        ast.unparse(node.targets[0]): ast.literal_eval(node.value)
        for node in ast.parse(wheel.read("torch_npu/op_plugin/atb/_atb_ops.py")).body
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.List)
    }
    return {"torch_npu": lists["API_LIST"], "torch_npu.atb": lists["ATB_API_LIST"]}


def _registered_schemas(library: bytes) -> dict[str, str]:
    """What a library hands to torch. The YAML spells `self` and multiple outputs differently."""
    found = {}
    for match in re.finditer(rb"npu_\w+(?:\.\w+)?\([ -~]*\) -> [ -~]+", library):
        schema = match[0].decode()
        # The linker stores `npu_x(...)` as the tail of `_npu_x(...)` where it can.
        if library[match.start() - 1] == ord("_"):
            found["_" + schema.partition("(")[0]] = "_" + schema
            found.setdefault(schema.partition("(")[0], schema)
        else:
            found[schema.partition("(")[0]] = schema
    return found


def _is_whole(schema: str) -> bool:
    return bool(re.fullmatch(r"Tensor\S*|\(.*\)", schema.rpartition(" -> ")[2]))


def _converters(wheel: zipfile.ZipFile) -> dict[str, list[str]]:
    """By namespace, the operators that torchair converts to GE. Most others have a stub."""
    found: dict[str, set[str]] = {}
    for file in wheel.namelist():
        if "/ge_converter/" in file and file.endswith(".py") and "/lite/" not in file:
            for target in _registered_converters(ast.parse(wheel.read(file))):
                if target.startswith("torch.ops."):
                    space, _, name = target.removeprefix("torch.ops.").partition(".")
                    found.setdefault(space, set()).add(name.removesuffix(".default"))
    return {space: sorted(names) for space, names in found.items()}


def _registered_converters(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        calls: list[ast.expr] = []
        if isinstance(node, ast.FunctionDef):
            first = node.body[bool(ast.get_docstring(node))]
            calls = [] if isinstance(first, ast.Raise) else node.decorator_list
        elif isinstance(node, ast.Call):  # the decorator, applied by hand
            calls = [node.func]
        for call in calls:
            if isinstance(call, ast.Call) and ast.unparse(call.func) == _REGISTERS_A_CONVERTER:
                yield ast.unparse(call.args[0])


def _read_operators(version: str, emulated: set[str]) -> operator_lists.Lists:
    with zipfile.ZipFile(_published(version)) as wheel:
        npu_overloads, atb_names = _npu_overloads(wheel), _atb_names(wheel)
        npu = _registered_schemas(wheel.read("torch_npu/lib/libtorch_npu.so"))
        atb = _registered_schemas(wheel.read("torch_npu/lib/libop_plugin_atb.so"))

    def operator(overload: str) -> str:
        return overload.partition(".")[0]

    emulated_atb = emulated & {name for names in atb_names.values() for name in names}
    if lost := emulated_atb - {operator(each) for each in atb if _is_whole(atb[each])}:
        sys.exit(
            f"torch_npu {version} has no readable schema for {', '.join(sorted(lost))}: its "
            "compiler has cut those texts up. Name a torch_npu of the same day under `schemas` "
            "in compat_matrix.yaml."
        )
    return {
        "schemas": {
            "npu": sorted(npu[each] for each in npu_overloads if operator(each) in emulated),
            "atb": sorted(atb[each] for each in atb if operator(each) in emulated_atb),
        },
        "names": {
            "torch_npu": sorted({*map(operator, npu_overloads), *atb_names["torch_npu"]}),
            "torch_npu.atb": sorted(atb_names["torch_npu.atb"]),
        },
    }


def _read_wheel(torch_npu: str) -> operator_lists.Lists:
    operators = _read_operators(torch_npu, _emulated_names())
    users = [each for each in stack.releases().values() if each.schemas == torch_npu]
    if any(in_range(each.name, WITH_TORCHAIR) for each in users):
        with zipfile.ZipFile(_published(torch_npu)) as wheel:
            operators["converters"] = _converters(wheel)
    return operators


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/schemas", description=__doc__)
    parser.add_argument("releases", nargs="*", metavar="RELEASE", help="default: all")
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    parser.add_argument("--wheel", metavar="VERSION", help="print where that torch_npu is cached")
    args = parser.parse_args()
    if args.wheel:
        print(_published(args.wheel))
        return
    releases = stack.releases()
    chosen = {releases[each.release].schemas for each in stack.chosen(parser, args.releases)}
    by_version = {
        version: _read_wheel(version) if version in chosen else operator_lists.read(version)
        for version in dict.fromkeys(each.schemas for each in releases.values())
    }
    update(operator_lists.FILE, operator_lists.as_text(by_version), check=args.check)


if __name__ == "__main__":
    main()
