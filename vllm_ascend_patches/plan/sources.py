"""Compares the installed source with the fingerprints taken from published releases."""

from __future__ import annotations

import ast
import os
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from vllm_ascend_patches.plan.files import digest, module_of, read_bytes
from vllm_ascend_patches.plan.fingerprint import fingerprint

_DIGITS = 8  # enough to notice an edit, and the wheel holds thousands


class Snapshot(NamedTuple):
    """A patch's symbols in one release. None stands for what that release does not have."""

    symbols: Mapping[str, str | None]
    files: Mapping[str, str | None]  # by module; a file with these very bytes needs no parsing


class Sources:
    """The source files of one installation. Each is read and parsed at most once."""

    def __init__(self, folders: Mapping[str, Path]) -> None:
        self._folders = folders
        self._digests: dict[str, str | None] = {}
        self._trees: dict[str, ast.Module] = {}
        self._fingerprints: dict[str, str | None] = {}
        self._problems: dict[str, str] = {}

    def file(self, module: str) -> Path:
        package, *rest = module.split(".")
        path = self._folders[package].joinpath(*rest)
        return (
            path / "__init__.py"
            if os.path.isfile(path / "__init__.py")
            else path.with_suffix(".py")
        )

    def path(self, module: str) -> str:
        """Of its file, from the package's name on."""
        package = module.partition(".")[0]
        return f"{package}/{self.file(module).relative_to(self._folders[package])}"

    def file_digest(self, module: str) -> str | None:
        if module not in self._digests:
            data = self._read(module)
            self._digests[module] = None if data is None else digest(data)
        return self._digests[module]

    def fingerprint(self, symbol: str) -> str | None:
        if symbol not in self._fingerprints:
            module, _, name = symbol.partition(":")
            if module not in self._trees:
                self._trees[module] = self._parse(module)
            try:
                found = fingerprint(self._trees[module], name)
                self._fingerprints[symbol] = found and found[:_DIGITS]
            except RecursionError:
                self._problems[module] = "is nested too deeply"
        return self._fingerprints.get(symbol)

    def differences(self, snapshot: Snapshot) -> Iterator[str]:
        """Says, lazily, which of the snapshot's symbols are otherwise here."""
        for symbol, expected in snapshot.symbols.items():
            module = module_of(symbol)
            if self.file_digest(module) == snapshot.files.get(module, ""):
                continue
            found = self.fingerprint(symbol)
            if module in self._problems:
                yield f"{self.file(module)} {self._problems[module]}"
            elif found != expected:
                detail = f"found {found or 'none'}, expected {expected or 'none'}"
                yield f"{symbol.partition(':')[2]} differs in {self.file(module)} ({detail})"

    def matches(self, snapshot: Snapshot) -> bool:
        return not any(self.differences(snapshot))

    def _read(self, module: str) -> bytes | None:
        try:
            data = read_bytes(self.file(module))
        except FileNotFoundError:
            return None
        except OSError as error:
            self._problems[module] = f"cannot be read ({error.strerror})"
            return b""
        if not data:
            self._problems[module] = "is empty"
        return data

    def _parse(self, module: str) -> ast.Module:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # upstream's invalid escapes are not ours to report
                return ast.parse(self._read(module) or b"")
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            self._problems[module] = f"is not valid Python ({error})"
            return ast.parse("")
