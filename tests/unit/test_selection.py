import pytest
from hypothesis import given
from hypothesis import strategies as st

from vllm_ascend_patches import InputError
from vllm_ascend_patches.plan.selection import select
from vllm_ascend_patches.variables import is_strict, is_switched_off

NEEDS = {
    "eplb-maps": set(),
    "eplb-moves": {"eplb-maps"},
    "eplb-plans": {"eplb-maps", "eplb-moves"},
    "tp-sum": set(),
    "op-limit": set(),
}
DEFAULT = set(NEEDS) - {"op-limit"}
EPLB = {"eplb-maps", "eplb-moves", "eplb-plans"}


def chosen(text):
    return select(text, NEEDS, DEFAULT).chosen


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", DEFAULT),
        (' , "" ', DEFAULT),
        ("default", DEFAULT),
        ("all", set(NEEDS)),
        ("none", set()),
        ("tp-sum", {"tp-sum"}),
        ("eplb-*", EPLB),
        ("default op-limit", set(NEEDS)),
        ("-tp-sum", EPLB),
        ("-eplb-*", {"tp-sum"}),
        ("all,-default", {"op-limit"}),
        ("all,none,tp-sum", {"tp-sum"}),
        ("tp-sum,-tp-sum", set()),
        ("-tp-sum,tp-sum", DEFAULT),
        ("-none", DEFAULT),
        ("eplb-plans", EPLB),
        ("-eplb-maps,eplb-moves", {"tp-sum", "eplb-maps", "eplb-moves"}),
        ("eplb-moves,-eplb-*", set()),
        ("'TP_Sum',\t\"op_limit\"\r\n", {"tp-sum", "op-limit"}),
        ("\ufeff\u201ctp\u2011sum\u201d\uff0cop-limit\u00a0", {"tp-sum", "op-limit"}),
    ],
)
def test_reads_left_to_right(text, expected):
    assert chosen(text) == expected


def test_removing_a_patch_drops_what_needs_it():
    selection = select("-eplb-moves", NEEDS, DEFAULT)
    assert selection.chosen == {"eplb-maps", "tp-sum"}
    assert selection.dropped == {"eplb-plans": "eplb-moves"}


def test_removing_what_a_named_patch_needs_is_an_error():
    with pytest.raises(InputError, match="names eplb-plans and then removes eplb-maps"):
        chosen("eplb-plans,-eplb-maps")


@pytest.mark.parametrize(
    ("text", "nearest"),
    [
        ("tp-sun", "tp-sum"),
        ("-oplimit", "op-limit"),
        ("epbl-map*", "eplb-maps"),
        ("defualt", "default"),
    ],
)
def test_an_unknown_name_suggests_the_nearest(text, nearest):
    with pytest.raises(InputError, match=f"Did you mean '{nearest}'"):
        chosen(text)


@pytest.mark.parametrize(
    ("text", "off"), [("none", True), (" 'NONE',\r", True), ("none,tp-sum", False), ("", False)]
)
def test_only_none_alone_is_the_kill_switch(text, off):
    assert is_switched_off({"VLLM_ASCEND_PATCHES": text}) is off


def test_strict_is_on_off_or_an_error():
    values = ["1", '"True"\r', "0", ""]
    assert [is_strict({"VLLM_ASCEND_PATCHES_STRICT": v}) for v in values] == [
        True,
        True,
        False,
        False,
    ]
    with pytest.raises(InputError, match="Set it to 1 or 0"):
        is_strict({"VLLM_ASCEND_PATCHES_STRICT": "maybe"})


NAMES = [*NEEDS, "default", "all", "none", "eplb-*", "*"]
steps = st.lists(st.sampled_from(NAMES + [f"-{name}" for name in NAMES]), max_size=6)


def outcome(text):
    try:
        return select(text, NEEDS, DEFAULT)
    except InputError:
        return None


@given(steps)
def test_a_selection_holds_all_that_it_requires(steps):
    if selection := outcome(",".join(steps)):
        assert all(NEEDS[name] <= selection.chosen for name in selection.chosen)
        assert selection.named <= selection.chosen


@given(steps, st.sampled_from([" ", " , ", ",,", "\r\n"]), st.sampled_from(["", "'", '"']))
def test_typing_makes_no_difference(steps, separator, quote):
    typed = separator.join(quote + step.upper().replace("-", "_") + quote for step in steps)
    assert outcome(typed) == outcome(",".join(steps))


@given(st.text(max_size=30))
def test_any_text_is_a_selection_or_an_input_error(text):
    selection = outcome(text)
    assert selection is None or selection.chosen <= set(NEEDS)
