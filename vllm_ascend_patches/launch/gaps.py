"""Marks the parts of a script's word that only running it could give, such as `$(hostname)`."""

from __future__ import annotations

import re

_MARK = "\0"  # no word of a command and no variable can hold it
_GAP = re.compile("\0([^\0]*)\0")
_UNSET = re.compile("\0\\$\\w+\0")


def gap(source: str) -> str:
    return _MARK + " ".join(source.replace(_MARK, "").split()) + _MARK


def has_gap(value: object) -> bool:
    return isinstance(value, str) and _MARK in value


def starts_with_gap(text: str) -> bool:
    return text.startswith(_MARK)


def without_unset(text: str) -> str:
    """As the shell reads it where a variable or an argument is missing."""
    return _UNSET.sub("", text)


def shown(text: str) -> str:
    return text.replace(_MARK, "")


def need(text: str, where: str) -> str:
    sources = ", ".join(dict.fromkeys(_GAP.findall(text)))
    return f"the value of {sources} in {where}: set it in the environment, or write it out"
