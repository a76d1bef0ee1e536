"""The plan on the published source, as it is and as vendors and operators change it."""

import ast
import random
import shutil

import pytest

from devtools import wheels
from devtools.stack import find
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.diagnosis import State
from vllm_ascend_patches.plan.installation import find_in
from vllm_ascend_patches.plan.planner import make_plan

CATALOG = Catalog()
SUM, REGISTRATION = "shared-expert-tp-sum", "shared-moe-registration"
LAYERS = "vllm_ascend.ops.common_fused_moe"
GLM = "vllm.model_executor.models.glm4_moe"


def published(pins):
    return make_plan(CATALOG, find_in(wheels.pair_sources(pins)), {"VLLM_ASCEND_PATCHES": "all"})


def drift(site):
    site.edit(GLM, "if self.tp_size > 1:", "if self.tp_size > 2:")
    return site


def test_the_plan_decides_as_the_verdicts_say(vllm):
    stack = find(vllm)
    plan, found = published(stack.pins), CATALOG.findings(stack.release).patches
    states = {"faulty": State.ACTIVE, "fixed": State.EXPIRED, "absent": State.NOT_APPLICABLE}
    assert {name: each.state for name, each in plan.decisions.items()} == {
        name: states[found[name].verdict] if name in found else State.UNSUPPORTED
        for name in CATALOG.patches
    }
    assert len(found) == len(CATALOG.patches)


@pytest.mark.slow
def test_a_release_gets_the_patches_of_its_post_release():
    wheel, sdist = (find(each).pins for each in ("vllm-ascend==0.23.0", "0.23.0.post1"))
    assert wheel != sdist
    assert published(wheel).ids(State.ACTIVE) == published(sdist).ids(State.ACTIVE) != []


@pytest.mark.slow
def test_outside_the_matrix_only_known_source_gets_a_patch():
    plan = published({"vllm": "0.9.1", "vllm-ascend": "0.9.1"})
    assert set(plan.ids(State.ACTIVE)) == {
        "ascend-scheduler-short-step",
        "kv-blocks-never-freed",
        "kv-prompt-logprobs",
        "lora-reaches-all-requests",
        "request-values-unchecked",
        "torchair-cache-of-fewer-ranks",
    }
    assert not plan.ids(State.DRIFTED)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("candidate", "release"), [("0.11.0rc3", "0.11.0"), ("0.13.0rc2", "0.13.0")]
)
def test_a_candidate_gets_the_patches_whose_source_its_release_shares(candidate, release):
    plan = published({"vllm": release, "vllm-ascend": candidate})
    active, needed = set(plan.ids(State.ACTIVE)), set(CATALOG.needed_on(release))
    assert "request-values-unchecked" in active
    assert needed - active
    assert needed - active <= set(plan.ids(State.UNSUPPORTED))


def test_each_state(site):
    assert site("0.12.0", "a").states()[SUM] == "expired"
    assert site("0.9.2", "b").states()[SUM] == "not-applicable"
    stack = site()
    assert stack.states()[SUM] == "active"
    assert stack.states(VLLM_ASCEND_PATCHES=f"-{SUM}")[SUM] == "disabled"
    assert drift(stack).states()[SUM] == "drifted"
    stack.claim("vllm", "0.11.5")
    stack.claim("vllm_ascend", "0.11.5")
    assert stack.states()[SUM] == "unsupported"


@pytest.mark.parametrize("most", [10, pytest.param(None, marks=pytest.mark.slow, id="all")])
def test_one_more_line_in_any_target_or_witness_is_drift(site, vllm, most):
    installed, release = site(vllm), find(vllm).release
    users = {}
    for patch in CATALOG.needed_on(release):
        for symbol in CATALOG.findings(release).patches[patch].snapshot.symbols:
            users.setdefault(symbol, []).append(patch)
    for symbol, patches in random.Random(0).sample(list(users.items()), most or len(users)):
        module, _, name = symbol.partition(":")
        original = installed.file(module).read_bytes()
        tree = node = ast.parse(original)
        for part in name.split("."):
            if not any(getattr(child, "name", None) == part for child in node.body):
                node.body += ast.parse(f"def {part}(): pass").body  # an inherited method
            node = next(child for child in node.body if getattr(child, "name", None) == part)
        node.body += ast.parse("changed = True").body
        installed.write(installed.file(module), ast.unparse(tree).encode())
        decisions = installed.plan().decisions
        for decision in map(decisions.get, patches):
            assert decision.state is State.DRIFTED
            assert f"{name} differs in {installed.file(module)}" in decision.reason
        installed.write(installed.file(module), original)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_comments_and_line_ends_are_no_drift(site, line_end):
    stack = site()
    stack.edit(LAYERS, "# Matrix multiply.", "# Ours now.")
    for file in (stack.file(LAYERS), stack.file(GLM)):
        stack.write(file, b"\xef\xbb\xbf" + line_end.join(file.read_bytes().splitlines()))
    assert stack.states()[SUM] == "active"


def test_half_of_another_release_is_drift(site):
    stack = site()
    stack.write(stack.file(GLM), site("0.12.0", "later").file(GLM).read_bytes())
    assert stack.states()[SUM] == "drifted"


def test_drift_in_a_requirement_spreads(site):
    decision = drift(site()).plan().decisions[REGISTRATION]
    assert decision.state is State.DRIFTED
    assert f"requires {SUM}, where Glm4MoE differs" in decision.reason


def test_drift_is_an_error_only_where_insisted_on(site):
    stack = drift(site())

    def counts(**environment):
        plan = stack.plan(**environment)
        return bool(plan.warnings), bool(plan.errors)

    assert counts() == (True, False)
    assert counts(VLLM_ASCEND_PATCHES="shared-*") == (True, False)
    assert counts(VLLM_ASCEND_PATCHES=SUM) == (False, True)
    assert counts(VLLM_ASCEND_PATCHES_STRICT="1") == (False, True)
    assert counts(VLLM_ASCEND_PATCHES_STRICT="1", VLLM_ASCEND_PATCHES="-*shared-*") == (
        False,
        False,
    )


@pytest.mark.parametrize(
    ("claimed", "ascend"),
    [
        ("0.10.2+empty", "0.10.2rc2.dev0"),
        ("0.1.dev1+g1234567", "0.0.0"),
        ("0.14.0", "0.14.0"),
        ("main", "main"),
    ],
)
@pytest.mark.parametrize("release", ["0.9.2", "0.10.2"])
def test_known_source_outranks_versions(site, release, claimed, ascend):
    stack = site(release)
    stack.claim("vllm", claimed)
    stack.claim("vllm_ascend", ascend)
    plan = stack.plan(VLLM_ASCEND_PATCHES="all")
    assert {each.patch.id for each in plan.having(State.ACTIVE)} == set(
        CATALOG.needed_on(find(release).release)
    )
    assert not plan.warnings


def test_unsupported_patches_share_one_line(site):
    stack = drift(site())
    stack.edit(LAYERS, "assert self.quant_method is not None", "pass")
    stack.claim("vllm", "0.1.dev1+g1234567")
    stack.claim("vllm_ascend", "0.0.0")
    (warning,) = stack.plan().warnings
    assert SUM in warning
    assert REGISTRATION in warning


def test_removing_a_requirement_warns(site):
    plan = site().plan(VLLM_ASCEND_PATCHES=f"-{SUM}")
    assert plan.decisions[REGISTRATION].state is State.DISABLED
    assert f"{REGISTRATION} is disabled too" in plan.warnings[0]


def test_naming_a_needless_patch_is_a_notice(site):
    plan = site("0.12.0").plan(VLLM_ASCEND_PATCHES=f"{REGISTRATION},-{SUM}")
    assert (len(plan.notices), plan.warnings, plan.errors) == (1, [], [])


def test_a_symbol_can_show_the_fix_and_an_expired_requirement_is_met(site, checkout):
    manifest = checkout / "patches/shared_expert_tp_sum/manifest.yaml"
    manifest.write_text(f"{manifest.read_text()}  symbol: {LAYERS}:sum_shared\n")
    catalog, stack = Catalog(checkout), site()
    assert stack.plan(catalog).decisions[SUM].state is State.ACTIVE
    stack.edit(LAYERS, "def fused_experts_moge(", "def sum_shared(")
    decisions = stack.plan(catalog, VLLM_ASCEND_PATCHES=f"-{SUM}").decisions
    assert (decisions[SUM].state, decisions[REGISTRATION].state) == (State.EXPIRED, State.ACTIVE)


def test_contract_evidence_is_outside_the_default_set_unless_it_was_released_there(site):
    stack, limits, one_expert = site(), "mc2-over-a2-limits", "w8a8-one-expert-a-rank"
    assert {CATALOG.patches[each].evidence for each in (limits, one_expert)} == {"contract"}
    assert (stack.states()[limits], stack.states()[one_expert]) == ("disabled", "active")
    assert stack.states(VLLM_ASCEND_PATCHES="all")[limits] == "active"


def test_nothing_applies_without_vllm_ascend(site):
    stack = site()
    for folder in stack.folder.glob("vllm_ascend*"):
        shutil.rmtree(folder)
    assert set(stack.states().values()) == {"not-applicable"}


def test_the_digest_follows_the_selection_and_the_fixes(site, checkout):
    stack, catalog = site(), Catalog(checkout)
    digest = stack.plan().digest()
    assert stack.plan(catalog).digest() == digest
    assert stack.plan(VLLM_ASCEND_PATCHES=SUM).digest() != digest
    (checkout / "patches/shared_moe_registration/layer.py").write_text("")
    assert stack.plan(catalog).digest() != digest
