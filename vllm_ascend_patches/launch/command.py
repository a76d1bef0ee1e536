"""Reads a launch command as people write it."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.launch.checkpoint import OnDisk, Unknown
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.plan.files import read_bytes

_SHORT = {
    "-tp": "tensor-parallel-size",
    "-dp": "data-parallel-size",
    "-pp": "pipeline-parallel-size",
    "-pcp": "prefill-context-parallel-size",
    "-ep": "enable-expert-parallel",
    "-q": "quantization",
    "-O": "compilation-config",
    "-cc": "compilation-config",
    "-sc": "speculative-config",
}
_SWITCHES = ("enable-expert-parallel", "enforce-eager")
_KNOWN = {
    *_SHORT.values(),
    *_SWITCHES,
    *("additional-config", "config", "distributed-executor-backend", "dtype", "hf-overrides"),
    *("max-model-len", "max-num-batched-tokens", "max-num-seqs", "model"),
}
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.S)
_API_SERVER = re.compile(r"vllm[./]entrypoints[./](openai[./])?api_server(\.py)?$")
_FLAG = re.compile(r"--?[A-Za-z]")


def parse(words: Sequence[str], soc: str, environment: Mapping[str, str]) -> Launch:
    """Assignments in front of the command outrank `environment`."""
    words = _split(words)
    start = next((n for n in range(len(words)) if _starts_server(words[: n + 1])), None)
    if start is None:
        raise InputError(
            "audit needs a command that starts vLLM's server, as in: audit --soc a3 -- vllm serve "
            "MODEL -tp 8, or -- python -m vllm.entrypoints.openai.api_server --model MODEL"
        )
    assignments = filter(None, map(_ASSIGNMENT.fullmatch, words[:start]))
    variables = {**environment, **{each[1]: each[2] for each in assignments}}
    options, unread_config = _collect(_flags(words[start + 1 :])), None
    if "config" in options:
        try:
            options = {**_read_config(options["config"]), **options}
        except Unknown as need:
            unread_config = need
    no_model = unread_config or Unknown("the model, right after `serve` or in --model")
    model = options.get("model") or no_model
    checkpoint = OnDisk(model if isinstance(model, Unknown) else str(model), variables)
    return Launch(options, variables, checkpoint, soc, unread_config=unread_config)


def _split(words: Sequence[str]) -> list[str]:
    if len(words) == 1:  # the whole command in quotes
        try:
            words = shlex.split(re.sub(r"\\\r?\n", " ", words[0]), comments=True)
        except ValueError as error:
            raise InputError(f"The command cannot be split into words: {error}.") from error
    # A paste may bring line continuations, and an editor's spaces and dashes.
    words = [re.sub("^[\u2013\u2014]-?", "--", word.strip()) for word in words]
    return [word for word in words if word not in ("", "\\")]


def _starts_server(words: Sequence[str]) -> bool:
    program = words[-2] if len(words) > 1 else ""
    is_vllm = re.search(r"(^|/)vllm(\.entrypoints\.cli\.main)?$", program)
    return bool(is_vllm and words[-1] == "serve") or bool(_API_SERVER.search(words[-1]))


def _flags(words: Sequence[str]) -> Iterator[tuple[str, Any]]:
    rest, loose = list(words), []
    while rest:
        word = rest.pop(0)
        if not _FLAG.match(word):
            loose.append(word)
            continue
        flag, has_value, value = re.sub(r"^-O(?=\d)", "-O=", word).partition("=")
        name, dot, path = flag.partition(".")
        name = _long_name(name)
        if name.removeprefix("no-") in _SWITCHES:
            yield name.removeprefix("no-"), value if has_value else not name.startswith("no-")
        elif name in _KNOWN:
            if not has_value and (not rest or _FLAG.match(rest[0])):
                yield name, Unknown(f"a value after {flag}")
            else:
                yield name + dot + path, value if has_value else rest.pop(0)
    if words and not _FLAG.match(words[0]):
        yield "model", words[0]
    elif "--model" not in [word.partition("=")[0] for word in words]:
        # A later word may be the value of a flag that we don't know, so it must prove itself.
        folders = [word for word in loose if os.path.isfile(f"{word}/config.json")]
        if folders:
            yield "model", folders[0]


def _long_name(flag: str) -> str:
    name = _SHORT.get(flag) or flag.lstrip("-").replace("_", "-")
    # argparse takes any start of a flag that fits only one.
    longer = [each for each in _KNOWN if each.startswith(name)]
    return longer[0] if name not in _KNOWN and len(longer) == 1 and len(name) > 4 else name


def _collect(flags: Iterator[tuple[str, Any]]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for flag, value in flags:
        name, *path = flag.split(".")
        if name.endswith(("-config", "-overrides")) and isinstance(value, str):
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
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        return Unknown(f"valid JSON in --{name} ({error})") if name else text


def _read_config(name: object) -> dict[str, Any]:
    if isinstance(name, Unknown):
        raise name
    try:
        settings = yaml.safe_load(read_bytes(Path(str(name)).expanduser())) or {}
    except (OSError, ValueError, yaml.YAMLError, RecursionError) as error:
        problem = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise Unknown(f"the file {name} of --config ({problem})") from error
    if not isinstance(settings, dict):
        raise Unknown(f"lines such as 'tensor-parallel-size: 8' in {name}")
    return _collect((_long_name(f"--{key}"), value) for key, value in settings.items())
