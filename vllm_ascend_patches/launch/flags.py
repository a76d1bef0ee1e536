"""Turns a server's command into a launch, and a launch's options back into words."""

from __future__ import annotations

import difflib
import json
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from vllm_ascend_patches.launch import gaps
from vllm_ascend_patches.launch.checkpoint import OnDisk, Unknown
from vllm_ascend_patches.launch.command import Command
from vllm_ascend_patches.launch.config_file import read_config
from vllm_ascend_patches.launch.model import Launch

_SHORT = {
    "-tp": "tensor-parallel-size",
    "-pp": "pipeline-parallel-size",
    "-dp": "data-parallel-size",
    "-dpa": "data-parallel-address",
    "-dpb": "data-parallel-backend",
    "-dpe": "data-parallel-external-lb",
    "-dph": "data-parallel-hybrid-lb",
    "-dpl": "data-parallel-size-local",
    "-dpn": "data-parallel-rank",
    "-dpp": "data-parallel-rpc-port",
    "-dpr": "data-parallel-start-rank",
    "-dcp": "decode-context-parallel-size",
    "-pcp": "prefill-context-parallel-size",
    "-ep": "enable-expert-parallel",
    "-asc": "api-server-count",
    "-n": "nnodes",
    "-r": "node-rank",
    "-q": "quantization",
    "-O": "compilation-config",
    "-cc": "compilation-config",
    "-sc": "speculative-config",
}
_FLAG = re.compile(r"--?[A-Za-z]")
_SWITCH = re.compile(r"(enable|disable|enforce|trust|skip)-|(headless|async-scheduling)$|.*-lb$")
_TAKES_JSON = re.compile(r"(?<!^generation)-config$|-overrides$|^rope-scaling$")
# Without its value, nothing can be said of the launch.
_TAKES_A_VALUE = re.compile(
    r"-(size|config|overrides|backend)$|^(max-|(config|dtype|model|quantization)$)"
)


def parse(command: Command, soc: str, real_flags: Collection[str]) -> Launch:
    """`real_flags` are those of the release, by their long names."""
    reader = _Reader(command, real_flags)
    options, unread = _collect(reader.flags()), reader.unread
    if "config" in options:
        try:
            lines = read_config(options.pop("config"), command.folder).items()
            named = [(reader.long_name(f"--{key}"), value) for key, value in lines]
            options = {**_collect(_switched(*each) for each in named), **options}
        except Unknown as need:
            unread = need
    strangers = [name for name in options if real_flags and name not in (*real_flags, "-O")]
    model = options.pop("model", None) or unread
    if gaps.has_gap(model):
        model = Unknown(gaps.need(str(model), "the model's name"))
    model = model or Unknown("the model, right after `serve` or in --model")
    return Launch(
        {name: value for name, value in options.items() if name not in strangers},
        command.variables,
        OnDisk(
            model if isinstance(model, Unknown) else str(model), command.variables, command.folder
        ),
        soc,
        unread_options=unread,
        folder=command.folder,
        misspelt=[_no_such_flag(name, real_flags) for name in strangers],
        warnings=[*command.warnings, *reader.warnings],
    )


def as_words(options: Mapping[str, Any]) -> list[str]:
    words = []
    for name, value in options.items():
        if name == "-O" and value:
            words.append(f"-O{value}")
        elif isinstance(value, bool):
            words.append(f"--{name}" if value else f"--no-{name}")
        elif isinstance(value, list):
            words += [f"--{name}", *map(str, value)]
        elif value is not None:
            words += [f"--{name}", json.dumps(value) if isinstance(value, dict) else str(value)]
    return words


class _Reader:
    def __init__(self, command: Command, real_flags: Collection[str]) -> None:
        self._command = command
        self._real_flags = real_flags
        self.warnings: list[str] = []
        self.unread: Unknown | None = None

    def long_name(self, flag: str) -> str:
        name = _SHORT.get(flag) or flag.lstrip("-").replace("_", "-")
        # argparse takes any start of a flag that fits only one, and we also the shortest size.
        longer = sorted(each for each in self._real_flags if each.startswith(name))
        if name in longer or len(name) < 4 or not longer:
            return name
        return longer[0] if all(each.startswith(longer[0]) for each in longer) else name

    def flags(self) -> Iterator[tuple[str, Any]]:
        words = list(self._command.words)
        if model := self._take_model(words):
            yield "model", model
        while words:
            word = words.pop(0)
            if not _FLAG.match(word):
                self._note_stray(word)
                continue
            flag, has_value, value = re.sub(r"^-O(?=\d)", "-O=", word).partition("=")
            name, dot, path = flag.partition(".")
            name = self.long_name(name)
            if has_value:
                values = [value]
            elif _SWITCH.match(name.removeprefix("no-")):
                values = []
            else:
                values = _take_values(words)
            if flag == "-O" and values[:1] and values[0].isdecimal():
                yield "-O", values[0]
            elif not values and _TAKES_A_VALUE.search(name):
                yield name, Unknown(f"a value after {flag}")
            elif len(values) > 1 and not _TAKES_A_VALUE.search(name):
                yield name, values
            else:
                yield _switched(name + dot + path, values[0] if values else True)

    def _take_model(self, words: list[str]) -> str | None:
        if words and not _FLAG.match(words[0]):
            return words.pop(0)
        if "--model" in [word.partition("=")[0] for word in words]:
            return None
        # A later word may be a flag's value, so it must prove itself.
        for place, word in enumerate(words):
            config = os.path.join(self._command.folder, word, "config.json")
            if words[place - 1] != "--tokenizer" and os.path.isfile(config):
                return words.pop(place)
        return None

    def _note_stray(self, word: str) -> None:
        if gaps.has_gap(gaps.without_unset(word)):
            self.unread = Unknown(gaps.need(word, "the command, where it may give any flag"))
        elif gaps.has_gap(word):
            self.warnings.append(f"{gaps.shown(word)} is not set, and was read as empty.")
        else:
            self.warnings.append(f"The word {word[:80]!r} belongs to no flag, and was left out.")


def _take_values(words: list[str]) -> list[str]:
    values: list[str] = []
    while words and not _FLAG.match(words[0]) and not (values and gaps.starts_with_gap(words[0])):
        values.append(words.pop(0))
    return values


def _switched(name: str, value: Any) -> tuple[str, Any]:
    if name.startswith("no-") and value is True:
        return name.removeprefix("no-"), False
    return name, value


def _collect(flags: Iterator[tuple[str, Any]]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for flag, value in flags:
        name, *path = flag.split(".")
        if isinstance(value, str) and (path or _TAKES_JSON.search(name)):
            options[name] = _with_setting(options.get(name), path, value, name)
        else:
            options[name] = value
    return options


def _with_setting(settings: Any, path: Sequence[str], text: str, name: str) -> Any:
    """Takes `--flag JSON` and `--flag.key.key VALUE`."""
    if path:
        key, known = path[0].replace("-", "_"), settings if isinstance(settings, dict) else {}
        return {**known, key: _with_setting(known.get(key), path[1:], text, "")}
    try:
        return json.loads(text, strict=not gaps.has_gap(text))
    except (ValueError, RecursionError) as error:
        return (
            Unknown(f"valid JSON in --{name} ({error})")
            if name and not gaps.has_gap(text)
            else text
        )


def _no_such_flag(name: str, real_flags: Collection[str]) -> str:
    near = [f"-{name}"] if f"-{name}" in _SHORT else []
    near += [f"--{each}" for each in difflib.get_close_matches(name[:80], sorted(real_flags), 1, 0)]
    return f"This vLLM has no flag --{gaps.shown(name)[:80]}. Did you mean {near[0]}?"
