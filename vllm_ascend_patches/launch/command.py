"""Finds a server's command among words, as people write them."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.files import MOST_BYTES

_MOST_SERVERS = 256
_ASSIGNMENT = re.compile(r"(?:--env=)?([A-Za-z_]\w*)=(.*)", re.S)
_API_SERVER = re.compile(r"vllm[./]entrypoints[./](openai[./])?api_server(\.py)?$")
_OPERATOR = re.compile(r"[;&|]|&&|\|\||[12&]?>>?(&[12]|[\w./-]*)")
_EXAMPLES = (
    "`vllm serve MODEL -tp 8` or `python -m vllm.entrypoints.openai.api_server --model MODEL`"
)


class Command(NamedTuple):
    words: Sequence[str]  # after `vllm serve`
    variables: Mapping[str, str]  # all that the server gets
    folder: str = ""  # where it starts, if not here
    line: int = 0  # in its script
    warnings: Sequence[str] = ()


def find_server(words: Sequence[str], environment: Mapping[str, str]) -> Command | None:
    """Assignments in front of the command outrank `environment`."""
    # A paste may bring line continuations, and an editor's spaces and dashes.
    words = [re.sub("^[\u2013\u2014]-?", "--", word.strip()) for word in words]
    words = [word for word in words if word not in ("", "\\")]
    variables = dict(environment)
    for number, (before, word) in enumerate(zip(["", *words], words)):
        is_vllm = re.search(r"(^|/)vllm(\.entrypoints\.cli\.main)?$", before)
        if (is_vllm and word == "serve") or _API_SERVER.search(word):
            return Command(words[number + 1 :], variables)
        if assignment := _ASSIGNMENT.fullmatch(word):
            variables[assignment[1]] = assignment[2]
        elif before == "-u":  # of env
            variables.pop(word, None)
    return None


def in_words(words: Sequence[str], environment: Mapping[str, str]) -> list[Command]:
    """A whole line in quotes, or words with shell operators among them, is read as a script."""
    if len(words) == 1:
        return _in_text(words[0], "The command", environment)
    if any(word.endswith(";") or _OPERATOR.fullmatch(word) for word in words):
        return _in_text(" ".join(map(_quoted, words)), "The command", environment)
    if server := find_server(words, environment):
        return [server]
    raise InputError(f"Give a command that starts vLLM's server after --, such as {_EXAMPLES}.")


def in_file(name: str, environment: Mapping[str, str]) -> list[Command]:
    """`-` is standard input."""
    from vllm_ascend_patches.launch.syntax import decode

    try:
        with open(0 if name == "-" else os.path.expanduser(name), "rb") as stream:
            data = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read --script {name}: {error.strerror}.") from error
    if len(data) > MOST_BYTES:
        raise InputError(f"--script {name} is over {MOST_BYTES >> 20} MB. Give a launch script.")
    return _in_text(decode(data), f"--script {name}", environment)


def _in_text(text: str, what: str, environment: Mapping[str, str]) -> list[Command]:
    from vllm_ascend_patches.launch.script import read_script

    servers = read_script(text, environment)
    if not servers:
        raise InputError(f"{what} starts no server of vLLM's. It needs a line such as {_EXAMPLES}.")
    if len(servers) > _MOST_SERVERS:
        raise InputError(f"{what} starts over {_MOST_SERVERS} servers. Give one of each kind.")
    return servers


def _quoted(word: str) -> str:
    if _OPERATOR.fullmatch(word):
        return word
    return shlex.quote(word[:-1]) + ";" if word.endswith(";") else shlex.quote(word)
