"""Pairs Python functions with operator overloads.

A function names the schema's arguments that it models, and gets them by keyword. A call that gives
any other argument a value but its default is refused, so no argument is ignored by accident.
A function that serves several operators can take `operator`, the name of the one called.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import torch

from ..collectives import CollectiveError
from .contract import ContractError, NotEmulated

Function = Callable[..., Any]
_F = TypeVar("_F", bound=Function)

# Later schemas take a dtype as its number in torch's ScalarType.
_DTYPES = {
    1: torch.int8,
    3: torch.int32,
    5: torch.float16,
    6: torch.float32,
    12: torch.qint8,
    15: torch.bfloat16,
}
KERNELS: dict[str, Function] = {}
FAKES: dict[str, Function] = {}


def _adding_to(table: dict[str, Function], overloads: tuple[str, ...]) -> Callable[[_F], _F]:
    def add(function: _F) -> _F:
        table.update(dict.fromkeys(overloads, function))
        return function

    return add


def emulates(*overloads: str) -> Callable[[_F], _F]:
    """Mark the CPU kernel of these overloads. Run scripts/schemas after naming a new operator."""
    return _adding_to(KERNELS, overloads)


def fakes(*overloads: str) -> Callable[[_F], _F]:
    """Mark the function that gives torch.compile the output shapes of these overloads."""
    return _adding_to(FAKES, overloads)


def bind(schema: torch.FunctionSchema, function: Function, *, refuse_others: bool) -> Function:
    """Adapt `function` to the way in which torch's dispatcher calls a kernel."""
    names = [argument.name for argument in schema.arguments]
    defaults = {a.name: a.default_value for a in schema.arguments if a.has_default_value()}
    parameters = inspect.signature(function).parameters
    takes_all = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    modelled = {*parameters, *(names if takes_all else ())}
    tensors = [each.name for each in schema.arguments if str(each.type) == "Tensor"]
    operator = schema.name
    dtypes = {"dtype", "output_dtype", "dst_type"} & modelled & set(names)

    def call(*args: Any, **kwargs: Any) -> Any:
        given = {"operator": operator, **defaults, **dict(zip(names, args)), **kwargs}
        given.update({name: _DTYPES.get(given[name], given[name]) for name in dtypes})
        try:
            if refuse_others:
                for name in names:
                    if name not in modelled and not _is_default(given[name], defaults.get(name)):
                        raise NotEmulated(f"{name} is not emulated, except at its default")
            return function(**{name: value for name, value in given.items() if name in modelled})
        except (ContractError, NotEmulated) as error:
            error.args = (f"{operator}: {error}",)
            raise
        except Exception as error:
            is_of_the_group = isinstance(error, CollectiveError) or "gloo" in str(error)
            if is_of_the_group or not refuse_others:  # dynamo reads the errors of a shape function
                raise
            if absent := [name for name in tensors if given[name] is None]:  # torch lets it pass
                cause = f"{type(error).__name__}: {error}"
                raise ContractError(f"{operator}: {absent[0]} must be given ({cause})") from None
            raise NotEmulated(f"{operator}: no rule covers this call ({error!r})") from error

    return call


def _is_default(value: object, default: object) -> bool:
    return value is None if default is None else value == default


def refusing(operator: str) -> Function:
    def refuse(*args: object, **kwargs: object) -> None:
        raise NotEmulated(f"{operator} exists in torch_npu, but is not emulated")

    return refuse
