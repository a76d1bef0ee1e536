"""Prints reports. A terminal gets wrapped text; a pipe gets one line a row, for grep and awk."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any, Callable, TypeVar

from vllm_ascend_patches.errors import printable

_Result = TypeVar("_Result")  # a dataclass, whose fields are those of the JSON

_STYLES = {
    **dict.fromkeys(["active", "right"], "green"),
    **dict.fromkeys(["disabled", "unsupported"], "yellow"),
    **dict.fromkeys(["drifted", "wrong-output", "wrong-drafts", "hang", "crash"], "red"),
}


def emit(result: _Result, wants_json: bool, render: Callable[[_Result], None]) -> None:
    if wants_json:
        print(as_json(result))
    else:
        render(result)


def emit_servers(
    results: Sequence[tuple[int, Any]],
    verdicts: Sequence[str],
    wants_json: bool,
    render: Callable[[Any], None],
) -> str:
    """`results` has each server's line in its script. Returns the worst verdict, which is last."""
    worst = max((result for _, result in results), key=lambda each: verdicts.index(each.verdict))
    if wants_json:
        servers = [{"line": line, **_fields(result)} for line, result in results]
        print(as_json(SimpleNamespace(**_fields(worst), servers=servers)))
    elif len(results) == 1:
        render(worst)
    else:
        for number, (line, result) in enumerate(results, 1):
            paragraph(f"== server {number} of {len(results)}, in line {line}")
            render(result)
            print()
        paragraph(f"{worst.verdict}: the worst verdict of {len(results)} servers")
    return str(worst.verdict)


def as_json(result: object) -> str:
    return json.dumps({"schema": 1, **_fields(result)}, indent=2, default=_fields)


def _fields(value: Any) -> dict[str, Any]:
    return dict(value.to_json() if hasattr(value, "to_json") else vars(value))


@contextlib.contextmanager
def stdout_as_stderr() -> Iterator[None]:
    """vLLM logs to stdout, where the report belongs."""
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(stdout, 1)
        os.close(stdout)


def _shown(text: str) -> str:
    encoding = sys.stdout.encoding or "ascii"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def paragraph(text: str) -> None:
    table([[text]])


def table(rows: Sequence[Sequence[str]], header: Sequence[str] = ()) -> None:
    """Only the last column wraps, so that an id is never split."""
    rows = [[_shown(cell) for cell in row] for row in rows]
    if sys.stdout.isatty():
        _print_wrapped(rows, header)
        return
    rows = [header, *rows] if header else rows
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _print_wrapped(rows: Sequence[Sequence[str]], header: Sequence[str]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False, show_header=bool(header))
    titles = header or [""] * len(rows[0])
    for number, title in enumerate(titles, 1):
        grid.add_column(title, no_wrap=number < len(titles), overflow="fold")
    for row in rows:
        grid.add_row(*(Text(cell, style=_STYLES.get(cell, "")) for cell in row))
    Console().print(grid)
