"""What lint holds every fix to."""

import ast
import re
import subprocess

import pytest

from devtools.workspace import TOOLS, clean_environment
from vllm_ascend_patches.launch.triggers import read_trigger
from vllm_ascend_patches.patches.eplb_unsupported_layout import fix as eplb_layout
from vllm_ascend_patches.patches.unsupported_model import fix as unsupported_model
from vllm_ascend_patches.plan.catalog import Catalog

CATALOG = Catalog()
SUM = "patches/shared_expert_tp_sum/fix.py"


@pytest.mark.parametrize("patch", CATALOG.patches.values(), ids=CATALOG.patches)
def test_it_opens_with_three_lines_and_the_import_linter_sees_it(patch):
    opening = ast.get_docstring(ast.parse((patch.folder / "fix.py").read_text()))
    assert re.fullmatch(r"Upstream: .+\nRight: .+\nFix: .+", opening)
    assert (patch.folder / "__init__.py").exists()


def test_a_refusal_names_the_same_models_as_its_trigger():
    earlier, _, always, *_ = read_trigger(CATALOG.patches["unsupported-model"].trigger)
    assert {*earlier["models"], *always["models"]} == {*unsupported_model._MISSING, "nemotron_h"}
    served = read_trigger(CATALOG.patches["eplb-unsupported-layout"].trigger)[-1]
    assert set(served["except_models"]) == set(eplb_layout._MODELS)


@pytest.mark.parametrize(
    ("file", "line", "contract"),
    [
        (SUM, "from vllm_ascend_patches.emulator import meter", "A server imports nothing"),
        ("patches/eplb_planner_failure/planner.py", "import rich", "A server imports nothing"),
        (SUM, "from ..dbrx_experts import fix", "No patch imports another"),
    ],
)
def test_a_forbidden_import_breaks_the_linter(clone, file, line, contract):
    (clone / file).write_text(f"{(clone / file).read_text()}\n{line}\n")
    result = subprocess.run(
        [TOOLS / "lint-imports", "--no-cache"],
        cwd=clone,
        env=clean_environment(),
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert result.returncode == 1
    assert re.search(f"{contract}.* BROKEN", result.stdout)


@pytest.mark.parametrize(
    ("file", "old", "new", "says"),
    [
        ("patches/order.yaml", "- shared-expert-tp-sum\n", "", "a place in patches/order.yaml"),
        ("patches/order.yaml", "- moe.routing", "- moe.routin", "neither a patch nor a shared"),
        (SUM, '"shared_moe_layer.forward"', '"shared_layer.forward"', "needs the role"),
        (SUM, '"moe_layer.forward_impl"', '"moe_layer.forward"', "fingerprints.json is stale"),
        (SUM, '"moe_layer.forward_impl"', "str(1)", "write a target or a range as text"),
        (
            "patches/shared_moe_registration/fix.py",
            '@wraps("moe_layer.forward_impl"',
            '@replaces("shared_moe_layer.forward"',
            "All but one must wrap it",
        ),
    ],
)
def test_a_fault_in_a_declaration_fails_lint(clone, script, file, old, new, says):
    """The release that these patches are for is not downloaded."""
    text = (clone / file).read_text()
    assert old in text
    (clone / file).write_text(text.replace(old, new))
    result = script("fingerprint", "--check", "0.9.2")
    assert (result.returncode, says in result.stderr) == (1, True), result.stderr
