import ast

import pytest

from vllm_ascend_patches.plan.fingerprint import fingerprint

SOURCE = """
class Layer(Base):
    @cached
    def forward(self, x, scale=1):
        if x is None:
            raise ValueError(f"no {x!r:>{scale}} here")
        return {**x, "sum": x.a + x.b}

    def other(self):
        return 1
"""


def of(source, name="Layer.forward"):
    return fingerprint(ast.parse(source), name)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("    ", "\t"),
        ("is None:", "is None:  # a comment"),
        ("scale=1):", 'scale=1):\n        """A docstring."""'),
        ("x.a + x.b", "(x.a +\n x.b)"),
        ('"sum"', "u's' 'um'"),
        ('f"no {', '"n" f"o {'),
        ("scale=1)", "scale = 0x1,)"),
        ("return 1", "return 2"),
    ],
)
def test_form_and_neighbours_do_not_count(old, new):
    assert old in SOURCE
    assert of(SOURCE.replace(old, new)) == of(SOURCE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x.a + x.b", "x.b + x.a"),
        ("x.a + x.b", "x.a - x.b"),
        ("scale=1", "scale=1.0"),
        ("scale=1", "scale=True"),
        ("scale=1", "scale=None"),
        ("scale=1", "*, scale=1"),
        ("@cached", ""),
        ("!r", "!s"),
        (" here", " there"),
        ("        return {", "            return {"),
        ("def forward", "async def forward"),
        ("def other", "def forward"),
        ("return 1", "return 1\n    forward = other"),
        ("return 1", "return 1\nLayer.forward = print"),
        ("return 1", "return 1\nif fast:\n    Layer.forward = print"),
    ],
)
def test_meaning_counts(old, new):
    assert old in SOURCE
    assert of(SOURCE.replace(old, new)) not in (of(SOURCE), None)


def test_an_absent_symbol_has_none():
    assert [of(SOURCE, name) for name in ("forward", "Layer.x", "Base.forward")] == [None] * 3
