"""The syntax tree of a shell script, as people save one."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from vllm_ascend_patches.errors import InputError

_MOST_REPAIRS = 10


def decode(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), "replace")


def parse(text: str, warnings: list[str]) -> Node:
    text = re.sub(r"\r\n?", "\n", text).replace("\xa0", " ").replace("\0", "")
    text, repaired = re.subn(r"(?m)^([^#\n]*\\)[ \t]+$", r"\1", text)
    if repaired:
        warnings.append(
            "A space follows a backslash at the end of a line, so the shell would end the "
            "command there. It was read as if the space were gone. Remove it."
        )
    # The parser cannot read a comment in backticks, nor a blank line after a backslash.
    text = re.sub(r"`#[^`\n]*`", "", text)
    data = re.sub(r"\\\n(?=[ \t]*(\n|$))", "\n", text).encode(errors="replace") + b"\n"
    parser = Parser(Language(tree_sitter_bash.language()))
    for _ in range(_MOST_REPAIRS):
        root = parser.parse(data).root_node
        if not (ends := sorted(_missed_ends(root, data))):
            break
        data = b";".join(data[start:end] for start, end in zip([0, *ends], [*ends, None]))
    if root.has_error:
        raise InputError(
            f"Line {_first_error(root).start_point[0] + 1} of the script cannot be read as bash. "
            "Check its quotes and brackets, or give the server's own command."
        )
    return root


def _missed_ends(node: Node, data: bytes) -> Iterator[int]:
    """Where the parser has run a command on into the next line, as it does after `A=1 B=2`."""
    if node.type == "command":
        for part, following in zip(node.children, node.children[1:]):
            between = data[part.end_byte : following.start_byte].replace(b"\\\n", b"")
            if b"\n" in between or following.type == "comment":
                yield part.end_byte
                return
    for child in node.named_children:
        yield from _missed_ends(child, data)


def _first_error(node: Node) -> Node:
    return next((_first_error(each) for each in node.children if each.has_error), node)
