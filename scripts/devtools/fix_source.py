"""Reads from a fix's source which hooks it declares, and which of our files it runs."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vllm_ascend_patches.errors import InputError

_PACKAGE = "vllm_ascend_patches"
_MODES = {"replaces": "replaces", "wraps": "wraps", "before": "wraps", "after": "wraps"}
# A fix owns these. The rest of the package is the runtime's.
_FIX_CODE = ("patches", "moe", "eplb", "kernels")


class Declared(NamedTuple):
    module: str  # within the package
    function: str
    target: str
    mode: str
    releases: str


def modules_of(root: Path, entry: str) -> dict[str, Path]:
    """`entry` and all that it imports of the fixes' code, at the top or later."""
    found: dict[str, Path] = {}
    waiting = [entry]
    while waiting:
        module = waiting.pop()
        file = _file_of(root, module)
        if file and module not in found and module.partition(".")[0] in _FIX_CODE:
            found[module] = file
            waiting += _imports(module, file)
    return {name: found[name] for name in sorted(found) if _has_code(found[name])}


def hooks_in(module: str, file: Path) -> Iterator[Declared]:
    constants: dict[str, str] = {}
    for node in ast.parse(file.read_bytes()).body:
        if isinstance(node, ast.Assign):
            constants.update(_text_constants(node))
        if not isinstance(node, ast.FunctionDef):
            continue
        for call in node.decorator_list:
            if isinstance(call, ast.Call) and (mode := _MODES.get(ast.unparse(call.func))):
                ranges = [each.value for each in call.keywords if each.arg == "releases"]
                releases = _text(ranges[0], constants, file) if ranges else ""
                yield Declared(
                    module, node.name, _text(call.args[0], constants, file), mode, releases
                )


def _file_of(root: Path, module: str) -> Path | None:
    path = root.joinpath(*module.split("."))
    files = (path / "__init__.py", path.with_suffix(".py"))
    return next((file for file in files if file.is_file()), None)


def _has_code(file: Path) -> bool:
    tree = ast.parse(file.read_bytes())
    return len(tree.body) > (ast.get_docstring(tree) is not None)


def _imports(module: str, file: Path) -> Iterator[str]:
    """Each name that an import statement may mean as a module."""
    package = module.split(".") if file.name == "__init__.py" else module.split(".")[:-1]
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = [_PACKAGE, *package[: len(package) - node.level + 1]] if node.level else []
            home = ".".join(filter(None, [*start, node.module]))
            names = [home, *(f"{home}.{alias.name}" for alias in node.names)]
        else:
            continue
        yield from (name.partition(".")[2] for name in names if name.startswith(f"{_PACKAGE}."))


def _text_constants(node: ast.Assign) -> Iterator[tuple[str, str]]:
    """Of `A = "a"` and of `A, B = "a", "b"`."""
    names = getattr(node.targets[0], "elts", node.targets[:1])
    values = getattr(node.value, "elts", [node.value])
    for name, value in zip(names, values):
        if isinstance(value, ast.Constant) and isinstance(value.value, str):
            yield ast.unparse(name), value.value


def _text(node: ast.expr, constants: dict[str, str], file: Path) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, ast.Name) and node.id in constants:
        return constants[node.id]
    if isinstance(node, ast.FormattedValue):
        return _text(node.value, constants, file)
    if isinstance(node, ast.JoinedStr):
        return "".join(_text(part, constants, file) for part in node.values)
    raise InputError(
        f"{file}, line {node.lineno}: write a target or a range as text, as a constant of this "
        "module, or as an f-string of those."
    )
