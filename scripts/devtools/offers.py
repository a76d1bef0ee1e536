"""Take each release's flags, architectures, formats, settings and variables from its wheels."""

from __future__ import annotations

import argparse
import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path

from devtools import stack, wheels
from devtools.workspace import update
from vllm_ascend_patches.launch.offers import FILE, PREFIX, Offers, all_offers

_DECLARE_FLAGS = (
    "engine/arg_utils.py",
    "entrypoints/openai/cli_args.py",
    "entrypoints/cli/serve.py",
)


def _flags(vllm: Path) -> Iterator[str]:
    for file in _DECLARE_FLAGS:
        for node in ast.walk(ast.parse((vllm / file).read_bytes())):
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(".add_argument"):
                names = [str(each.value) for each in node.args if isinstance(each, ast.Constant)]
                yield from (name[2:] for name in names if name.startswith("--"))
            elif isinstance(node, ast.For) and ".add_argument(" in ast.unparse(node):
                yield from re.findall(r"'--([\w-]+)'", ast.unparse(node.iter))
            elif isinstance(node, ast.ClassDef) and node.name.endswith("FrontendArgs"):
                fields = [each.target for each in node.body if isinstance(each, ast.AnnAssign)]
                yield from (ast.unparse(name).replace("_", "-") for name in fields)


def _architectures(vllm: Path, ascend: Path) -> dict[str, str]:
    registry = (vllm / "model_executor/models/registry.py").read_text()
    found = re.findall(r'"(\w+)": \(\s*"(\w+)",\s*"\w+"', registry)
    if (own := ascend / "models/__init__.py").exists():
        found = re.findall(r'"(\w+)",\s*"vllm_ascend\.models\.(\w+):', own.read_text()) + found
    return dict(sorted(dict(found).items()))


def _quantizations(ascend: Path) -> list[str]:
    listed = re.search(
        r"supported_quantization.*?= \[(.*?)\]", (ascend / "platform.py").read_text(), re.S
    )
    assert listed, "vllm-ascend's platform names no quantization methods"
    constants = dict(re.findall(r'(?m)^(\w+) = "(.*)"', (ascend / "utils.py").read_text()))
    named = re.findall(r"(\w+)|\"([\w-]+)\"", listed[1])
    return [text or constants[name] for name, text in named]


def _settings(ascend: Path) -> set[str]:
    """All keys that ascend_config.py could read, and those that other files name."""
    keys = set(re.findall(r"""["'](\w+)["']""", (ascend / "ascend_config.py").read_text()))
    read = (
        r"""additional_config(?:\.get\(|\[)\s*["'](\w+)|["'](\w+)["']\s+in\s+\S*additional_config"""
    )
    return keys | {"".join(each) for each in re.findall(read, _all_source(ascend))}


def _all_source(package: Path) -> str:
    return "\n".join(file.read_text() for file in sorted(package.rglob("*.py")))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/offers", description=__doc__)
    parser.add_argument("releases", nargs="*", metavar="RELEASE", help="default: all")
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    args = parser.parse_args()
    offers = dict(all_offers())
    for each in stack.chosen(parser, args.releases):
        first, second = wheels.pair_sources(each.pins)
        vllm, ascend = first / "vllm", second / "vllm_ascend"
        offers[each.release] = Offers(
            sorted(set(_flags(vllm))),
            _architectures(vllm, ascend),
            _quantizations(ascend),
            sorted(_settings(ascend)),
            sorted(set(re.findall(rf"{PREFIX}\w+", _all_source(ascend)))),
        )
    in_order = {name: offers[name]._asdict() for name in stack.releases() if name in offers}
    update(FILE, json.dumps(in_order, indent=0) + "\n", check=args.check)


if __name__ == "__main__":
    main()
