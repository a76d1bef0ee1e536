"""The part of a fix's code that can run on one release. Code for other releases is left out."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Mapping

_HOOKS = ("wraps", "replaces", "before", "after")
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_OWN_IMPORT = re.compile(r"from vllm_ascend_patches\S* import \w+")


def running_code(files: Mapping[str, bytes], hooks: Collection[str]) -> ast.Module:
    """The top-level statements that the hooks reach, by name and across all the files.

    `files` are by module, and `hooks` are functions as "module:name". Their targets do not count.
    """
    statements = [
        (module, statement)
        for module, source in files.items()
        for statement in _top_level(ast.parse(source))
    ]
    waiting = [
        statement
        for module, statement in statements
        if _acts_on_import(statement) or f"{module}:{getattr(statement, 'name', '')}" in hooks
    ]
    reached = set(waiting)
    while waiting:
        names = set(_used(waiting.pop()))
        found = {each for _, each in statements if names.intersection(_bound(each))} - reached
        reached |= found
        waiting += found
    running = [each for _, each in statements if each in reached]
    imports = {ast.unparse(each): each for each in running if isinstance(each, _IMPORTS)}
    # Which file has an import, or where our own code lies, makes no difference.
    outside = [imports[text] for text in sorted(imports) if not _OWN_IMPORT.fullmatch(text)]
    return ast.Module([*outside, *(each for each in running if not isinstance(each, _IMPORTS))], [])


def _top_level(module: ast.Module) -> Iterator[ast.stmt]:
    """Each import has one name, and each hook's decorator says only how and when it acts."""
    for statement in module.body[ast.get_docstring(module) is not None :]:
        if isinstance(statement, ast.ImportFrom):
            for name in statement.names:
                yield ast.ImportFrom(statement.module, [name], statement.level)
        elif isinstance(statement, ast.FunctionDef):
            decorators = {
                ast.dump(each): each for each in map(_untargeted, statement.decorator_list)
            }
            statement.decorator_list = list(decorators.values())
            yield statement
        else:
            yield statement


def _untargeted(decorator: ast.expr) -> ast.expr:
    if not isinstance(decorator, ast.Call) or ast.unparse(decorator.func) not in _HOOKS:
        return decorator
    switches = [each.value for each in decorator.keywords if each.arg == "when"]
    return ast.Tuple([ast.Constant(ast.unparse(decorator.func)), *switches])


def _acts_on_import(statement: ast.stmt) -> bool:
    registers = any(isinstance(each, ast.Call) for each in getattr(statement, "decorator_list", ()))
    return registers or not _bound(statement)


def _bound(statement: ast.stmt) -> list[str]:
    if isinstance(statement, _DEFINITIONS):
        return [statement.name]
    if isinstance(statement, _IMPORTS):
        return [(each.asname or each.name).partition(".")[0] for each in statement.names]
    if isinstance(statement, (ast.Assign, ast.AnnAssign)):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = [each for target in targets for each in getattr(target, "elts", [target])]
        return [each.id for each in names if isinstance(each, ast.Name)]
    if isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING":
        return [name for each in statement.body for name in _bound(each)]
    return []


def _used(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.alias):
            yield node.name
