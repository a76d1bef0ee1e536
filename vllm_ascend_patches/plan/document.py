"""Reads our YAML files field by field, so that each error names the file, line and field."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple, NoReturn

import yaml
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.plan.files import read_bytes

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Field(NamedTuple):
    """A value as it was typed: YAML's own guesses would read the release 0.10 as 0.1."""

    file: Path
    name: str
    node: yaml.Node

    def reject(self, problem: str) -> NoReturn:
        subject = f"field '{self.name}'" if self.name else "the file"
        raise InputError(f"{self.file}, line {self.node.start_mark.line + 1}: {subject} {problem}.")

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode) or not self.node.value.strip():
            self.reject("must be text that is not empty")
        return " ".join(self.node.value.split())

    def matching(self, pattern: str, example: str) -> str:
        if not re.fullmatch(pattern, self.text()):
            self.reject(f"is {self.text()!r}, but must look like {example!r}")
        return self.text()

    def one_of(self, choices: Collection[str]) -> str:
        if self.text() not in choices:
            self.reject(f"is {self.text()!r}, but must be one of: {', '.join(choices)}")
        return self.text()

    def flag(self) -> bool:
        return self.matching("(?i)true|false", "true").lower() == "true"

    def number(self) -> int:
        return int(self.matching("[0-9]{1,9}", "2"))

    def version(self) -> str:
        try:
            Version(self.text())
        except InvalidVersion:
            self.reject(f"is {self.text()!r}, but must be a version such as '0.10.2rc1'")
        return self.text()

    def version_range(self) -> str:
        try:
            SpecifierSet(self.text())
        except InvalidSpecifier:
            self.reject(f"is {self.text()!r}, but must be a range such as '>=0.10,<0.12'")
        return self.text()

    def each(self, at_least: int = 0) -> list[Field]:
        if not isinstance(self.node, yaml.SequenceNode) or len(self.node.value) < at_least:
            self.reject("must be a list" + (" that is not empty" if at_least else ""))
        return [Field(self.file, f"{self.name}[{n}]", v) for n, v in enumerate(self.node.value)]

    def one_or_more(self) -> list[Field]:
        return [self] if isinstance(self.node, yaml.ScalarNode) else self.each(at_least=1)

    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def entries(self) -> dict[str, Field]:
        if not self.is_mapping():
            self.reject("must be a mapping")
        found: dict[str, Field] = {}
        for key_node, value_node in self.node.value:
            key = self._replace(node=key_node).text()
            if key in found:
                self._child(key, key_node).reject("is given twice")
            found[key] = self._child(key, value_node)
        return found

    def fields(self, required: Collection[str], optional: Collection[str] = ()) -> dict[str, Field]:
        known = [*required, *optional]
        if not self.is_mapping():
            self.reject(f"must be a mapping with the fields {', '.join(known)}")
        found = self.entries()
        for key, field in found.items():
            if key not in known:
                field.reject(f"is unknown; the fields are {', '.join(known)}")
        for key in required:
            if key not in found:
                self._child(key, self.node).reject("is missing")
        return found

    def _child(self, key: str, node: yaml.Node) -> Field:
        return Field(self.file, f"{self.name}.{key}" if self.name else key, node)


def read(file: Path) -> Field:
    try:
        node = yaml.compose(read_bytes(file), Loader=_LOADER)
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from error
    except yaml.YAMLError as error:
        detail = " ".join(str(error).replace('in "<byte string>",', "at").split())
        raise InputError(f"{file} is not valid YAML: {detail}") from error
    if node is None:
        raise InputError(f"{file} is empty.")
    return Field(file, "", node)
