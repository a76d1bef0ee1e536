import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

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


names = st.sampled_from(["x", "y", "self.z"])
expressions = st.recursive(
    names | st.integers(0, 3).map(str) | st.text("a '\n{", max_size=2).map(repr) | st.just("None"),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from(["+", "-", "<", "and", ","]), inner)
        | st.builds("{}({})".format, names, inner)
        | st.builds("{}[{}]".format, names, inner)
    ),
    max_leaves=4,
)
statements = st.builds("{} {}".format, st.sampled_from(["return", "x =", "assert"]), expressions)
bodies = st.lists(statements, min_size=1, max_size=3)


def function(body, indent="    ", end="\n"):
    return end.join(["def f(self, x):", *(indent + line for line in body), ""])


@given(bodies, st.sampled_from([" ", "\t"]), st.sampled_from(["\r\n", "  # why\n", "\n\n", ";\n"]))
def test_no_formatting_changes_a_fingerprint(body, indent, end):
    plain = function(body)
    styled = function(["'Docs.'", *body], indent, end).replace(":;", ":")
    assert of(styled, "f") == of(ast.unparse(ast.parse(plain)), "f") == of(plain, "f")


@given(bodies, st.integers(0, 2), statements)
def test_any_other_statement_changes_it(body, position, other):
    changed = [*body[:position], other, *body[position + 1 :]]
    same_tree = ast.dump(ast.parse(function(body))) == ast.dump(ast.parse(function(changed)))
    assert (of(function(body), "f") == of(function(changed), "f")) is same_tree
