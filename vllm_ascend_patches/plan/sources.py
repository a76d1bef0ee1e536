"""Compares the installed source with the fingerprints taken from published releases."""

from __future__ import annotations

import ast
import json
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.fingerprint import digest, fingerprint
from vllm_ascend_patches.plan.manifest import Manifest


class Snapshot(NamedTuple):
    """A patch's symbols in one release. None stands for what that release does not have."""

    symbols: Mapping[str, str | None]
    files: Mapping[str, str | None]  # by module; a file with these very bytes needs no parsing


def read_snapshots(patch: Manifest) -> dict[str, Snapshot]:
    file = patch.folder / "fingerprints.json"
    try:
        snapshots = {
            release: Snapshot(dict(entry["symbols"]), dict(entry["files"]))
            for release, entry in json.loads(file.read_bytes()).items()
        }
        current = all(
            set(snapshots[release].symbols) == set(variant.symbols)
            for variant in patch.variants
            for release in variant.releases
        )
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        current = False
    if not current:
        raise InputError(
            f"{file} is missing, damaged or behind the field 'variants' of manifest.yaml. "
            "Reinstall the package or, in a checkout, run scripts/fingerprint."
        )
    return snapshots


def module_of(symbol: str) -> str:
    return symbol.partition(":")[0]


class Sources:
    """The source files of one installation. Each is read and parsed at most once."""

    def __init__(self, folders: Mapping[str, Path]) -> None:
        self._folders = folders
        self._digests: dict[str, str | None] = {}
        self._trees: dict[str, ast.Module] = {}
        self._problems: dict[str, str] = {}

    def file(self, module: str) -> Path:
        package, *rest = module.split(".")
        path = self._folders[package].joinpath(*rest)
        initializer = path / "__init__.py"
        return initializer if initializer.exists() else path.with_suffix(".py")

    def file_digest(self, module: str) -> str | None:
        if module not in self._digests:
            data = self._read(module)
            self._digests[module] = None if data is None else digest(data)
        return self._digests[module]

    def fingerprint(self, symbol: str) -> str | None:
        module, _, name = symbol.partition(":")
        if module not in self._trees:
            self._trees[module] = self._parse(module)
        return fingerprint(self._trees[module], name)

    def differences(self, snapshot: Snapshot) -> Iterator[str]:
        """Says, lazily, which of the snapshot's symbols are otherwise here."""
        for symbol, expected in snapshot.symbols.items():
            module = module_of(symbol)
            if self.file_digest(module) == snapshot.files.get(module, ""):
                continue
            found = self.fingerprint(symbol)
            if found != expected or module in self._problems:
                problem = self._problems.get(module)
                detail = problem or f"found {found or 'none'}, expected {expected or 'none'}"
                yield f"{symbol.partition(':')[2]} differs in {self.file(module)} ({detail})"

    def matches(self, snapshot: Snapshot) -> bool:
        return not any(self.differences(snapshot))

    def _read(self, module: str) -> bytes | None:
        try:
            return self.file(module).read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            self._problems[module] = f"the file cannot be read: {error.strerror}"
            return b""

    def _parse(self, module: str) -> ast.Module:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # upstream's invalid escapes are not ours to report
                return ast.parse(self._read(module) or b"")
        except (SyntaxError, ValueError, RecursionError) as error:
            self._problems[module] = f"the file is not valid Python: {error}"
            return ast.parse("")
