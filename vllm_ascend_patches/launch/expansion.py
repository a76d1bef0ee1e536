"""Expands the words of a shell script as bash would, as far as that takes no program to run."""

from __future__ import annotations

import operator
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, Callable

from tree_sitter import Node

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.launch.gaps import gap, has_gap, without_unset

Values = Mapping[str, Sequence[str]]  # a plain variable is an array of one word

_MOST_CHARACTERS = 2**17  # Linux takes no longer argument
_MOST_WORDS = 4096
_BREAK = "\1"  # between the words that one expansion gives
_FIELD = re.compile("(?:\0[^\0]*\0|\\S)+")  # a gap may hold spaces
_SUBSTITUTIONS = ("simple_expansion", "expansion", "command_substitution", "arithmetic_expansion")
_OPERATORS: dict[str, Callable[[int, int], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    **dict.fromkeys(["<", "-lt"], operator.lt),
    **dict.fromkeys(["<=", "-le"], operator.le),
    **dict.fromkeys([">", "-gt"], operator.gt),
    **dict.fromkeys([">=", "-ge"], operator.ge),
    **dict.fromkeys(["==", "-eq"], operator.eq),
    **dict.fromkeys(["!=", "-ne"], operator.ne),
}


def source(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


class Expander:
    def __init__(self, values: Values, assign: Callable[[str, Sequence[str]], None]) -> None:
        self._values = values
        self._assign = assign  # for ${NAME:=default}

    def words(self, nodes: Sequence[Node]) -> list[str]:
        words: list[str] = []
        for node in nodes:
            text = self._expand(node, split=True)
            is_empty_string = not text and node.type in ("string", "raw_string")
            words += [""] if is_empty_string else filter(None, text.split(_BREAK))
            _check_size(node, len(words), _MOST_WORDS)
        return words

    def text(self, node: Node | None) -> str:
        """As in an assignment, where nothing is split."""
        return self._expand(node, split=False).replace(_BREAK, " ") if node else ""

    def number(self, node: Node) -> int | None:
        """None where it is not known."""
        parts = node.named_children
        if node.type == "parenthesized_expression":
            return self.number(parts[0])
        if node.type == "binary_expression":
            left, right = self.number(node.children[0]), self.number(node.children[-1])
            sign = source(node.children[1])
            if left is None or right is None or sign not in _OPERATORS:
                return None
            return None if sign in "/%" and not right else int(_OPERATORS[sign](left, right))
        text = self.text(node)
        text = "".join(self._values.get(text, [text])).strip()
        return int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else None

    def truth(self, node: Node) -> bool | None:
        """Of `[ ... ]`, or None where it is not known."""
        if node.type != "test_command" or not node.named_children:
            return None
        test = node.named_children[0]
        if test.type == "unary_expression" and source(test.children[0]) in ("-z", "-n"):
            text = without_unset(self.text(test.children[-1]))
            return None if has_gap(text) else bool(text) == (source(test.children[0]) == "-n")
        if test.type != "binary_expression":
            return None
        sign = source(test.children[1])
        if sign in ("=", "==", "!="):
            left, right = self.text(test.children[0]), self.text(test.children[-1])
            is_known = not has_gap(left + right) and "*" not in right
            return (left == right) != (sign == "!=") if is_known else None
        number = self.number(test)
        return None if number is None else bool(number)

    def _expand(self, node: Node, *, split: bool) -> str:
        raw = source(node)
        if node.type in _SUBSTITUTIONS:
            text = _BREAK.join(self._substitute(node))
            text = _BREAK.join(_FIELD.findall(text)) if split else text
        elif node.type in ("concatenation", "command_name"):
            text = "".join(self._expand(part, split=split) for part in node.children)
        elif node.type == "string":
            text = self._double_quoted(node)
        elif node.type == "raw_string":
            text = raw[1:-1]
        elif node.type == "brace_expression":
            text = _BREAK.join(_sequence(node, re.findall(r"-?\d+", raw)))
        elif node.type in ("ansi_c_string", "process_substitution"):
            text = gap(raw)
        else:
            text = re.sub(r"\\(.)", r"\1", os.path.expanduser(raw).replace("\\\n", ""))
        _check_size(node, len(text), _MOST_CHARACTERS)
        return text

    def _double_quoted(self, node: Node) -> str:
        """The parser leaves line ends out of a string's parts, so the text comes from between."""
        raw, text, start = node.text or b"", "", 1
        for part in node.named_children:
            if part.type in _SUBSTITUTIONS:
                # It may count the spaces before a substitution as a part of it.
                end = part.end_byte - node.start_byte
                text += _unescaped(raw[start : end - len((part.text or b"").lstrip())])
                text += self._expand(part, split=False)
                _check_size(node, len(text), _MOST_CHARACTERS)
                start = end
        return text + _unescaped(raw[start:-1])

    def _substitute(self, node: Node) -> Sequence[str]:
        raw, parts = source(node).strip(), node.named_children
        if node.type == "arithmetic_expansion":
            number = self.number(parts[0]) if len(parts) == 1 else None
            return [gap(raw) if number is None else str(number)]
        if node.type == "command_substitution":
            is_seq = len(parts) == 1 and source(parts[0]).startswith("seq ")
            return (
                _sequence(node, self.words(parts[0].named_children[1:])) if is_seq else [gap(raw)]
            )
        form = re.match(r"\$\{?(\w+|[@*])(?:\[([^]]+)\])?(\}?$|:?[-=+?]|%/\}$)", raw)
        if not form:
            return [gap(raw)]
        name, sign = form[1], form[3]
        words = self._look_up(name, form[2] and parts[0].child_by_field_name("index"))
        is_set = words is not None and not (":" in sign and not without_unset("".join(words)))
        if sign.endswith("+") and not is_set:
            return []
        if sign.endswith("+") or (sign.endswith(("-", "=")) and not is_set):
            words = ["".join(map(self.text, parts[1:]))]
            if sign.endswith("="):
                self._assign(name, words)
        if words is None:
            return [gap(f"${name}")]
        return [word.removesuffix("/") for word in words] if sign.startswith("%") else words

    def _look_up(self, name: str, index: Any) -> Sequence[str] | None:
        if name in ("@", "*"):
            return self._values.get("@", [])
        if name.isdecimal() and int(name[:9]):
            name, place = "@", int(name[:9]) - 1
        elif source(index) in ("@", "*"):
            return self._values.get(name)
        elif (number := self.number(index) if index else 0) is None:
            return [gap(f"${{{name}[{source(index)}]}}")]
        else:
            place = number
        return self._values.get(name, [])[place:][:1] or None


def _unescaped(text: bytes) -> str:
    return re.sub(r'\\(?:\n|([$`"\\]))', lambda match: match[1] or "", text.decode())


def _sequence(node: Node, limits: Sequence[str]) -> list[str]:
    """Of `seq LAST`, `seq FIRST LAST` or `{FIRST..LAST}`."""
    if len(limits) not in (1, 2) or not all(re.fullmatch("[0-9]{1,9}", each) for each in limits):
        return [gap(source(node))]
    first, last = ["1", *limits][-2:]
    numbers = range(int(first), int(last) + 1)
    _check_size(node, len(numbers), _MOST_WORDS)
    return list(map(str, numbers))


def _check_size(node: Node, size: int, most: int) -> None:
    if size > most:
        raise InputError(
            f"Line {node.start_point[0] + 1} of the script expands to more than a command can "
            "hold. Give the server's own command instead."
        )
