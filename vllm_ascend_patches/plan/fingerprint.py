"""Fingerprints of definitions: the same for the same syntax tree, on any Python from 3.9 on."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator, Sequence

from vllm_ascend_patches.plan.files import digest

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_NO_MEANING = {"ctx", "kind", "simple", "type_comment"}


def fingerprint(module: ast.Module, qualified_name: str) -> str | None:
    """Covers every statement that binds the name in its scope. None if there is none."""
    found: list[ast.AST] = [module]
    for name in qualified_name.split("."):
        found = [binding for scope in found for binding in _bindings(scope, name)]
    if "." in qualified_name:
        found += _bindings(module, qualified_name)  # Class.method = something_else
    return digest(ascii(_canonical(found)).encode()) if found else None


def whole_module(module: ast.Module) -> str:
    return digest(ascii(_canonical(module)).encode())


def _bindings(scope: ast.AST, name: str) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, _DEFINITIONS):
            if node.name == name:
                yield node
        elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if name in map(_dotted, targets):
                yield node
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            if any((alias.asname or alias.name) == name for alias in node.names):
                yield node
        elif not isinstance(node, ast.expr) and any(_bindings(node, name)):
            yield node  # an `if` or a `try`: its condition is part of the meaning


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _canonical(node: object) -> object:
    if isinstance(node, list):
        return [_canonical(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.Constant):
        return ("Constant", node.value)
    if isinstance(node, ast.JoinedStr):
        return _canonical_f_string(node.values)
    if not isinstance(node, ast.AST):
        return node
    # Newer Pythons add fields, which are empty in code that older ones can parse.
    fields = [(k, _canonical(v)) for k, v in ast.iter_fields(node) if k not in _NO_MEANING]
    return (type(node).__name__, [(k, v) for k, v in fields if v is not None and v != []])


def _canonical_f_string(parts: Sequence[ast.expr]) -> object:
    """Pythons differ in where they split an f-string's literal text, and in empty pieces."""
    merged: list[object] = []
    for is_text, run in itertools.groupby(parts, lambda part: isinstance(part, ast.Constant)):
        if not is_text:
            merged += map(_canonical, run)
        elif text := "".join(map(ast.literal_eval, run)):
            merged.append(("Constant", text))
    return merged[0] if len(merged) == 1 else ("JoinedStr", merged)


def _is_docstring(node: object) -> bool:
    return (
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Constant)
        and isinstance(node.value.value, str)
    )
