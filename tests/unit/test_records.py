"""The recorded runs are current, and show what the verdicts say."""

import pytest

from devtools.recorded import PARTS, Recorded
from vllm_ascend_patches import InputError
from vllm_ascend_patches.lab.records import Records, Run
from vllm_ascend_patches.lab.reproducers import all_cases, cases_on, evidence
from vllm_ascend_patches.plan.catalog import Catalog

CATALOG = Catalog()
SUM = "shared-expert-tp-sum"
each_release = pytest.mark.parametrize("release", CATALOG.releases)


@each_release
def test_each_verdict_has_its_runs(release):
    recorded = Recorded(CATALOG, release)
    assert not recorded.stale("reproducers")
    for job, claim in evidence(recorded.stamps):
        assert not claim.problem(recorded.records["reproducers"].of(job.case)[job.side]), job[:2]
    for name, finding in CATALOG.findings(release).patches.items():
        assert 0 < finding.evidence.get("run", 1) <= len(all_cases(CATALOG.patches[name]))


@each_release
def test_each_patch_has_a_case_alone_and_one_in_a_type_that_hardware_takes(release):
    for name in CATALOG.needed_on(release):
        cases = cases_on(CATALOG.patches[name], release)
        assert any(case.alone for case in cases), name
        assert any(case.experiment.launch.dtype != "float32" for case in cases), name
        assert all(case.saying or case.fails_as.startswith("wrong-") for case in cases), name


def stale_after(checkout, file, old, new):
    text = (checkout / file).read_text()
    assert old in text
    (checkout / file).write_text(text.replace(old, new))
    recorded = Recorded(Catalog(checkout), "0.10.2rc1")
    return recorded, [job for part in PARTS for job in recorded.stale(part)]


def test_a_changed_fix_makes_only_its_own_records_stale(checkout):
    fix = "patches/shared_expert_tp_sum/fix.py"
    recorded, stale = stale_after(checkout, fix, "world_size > 1", "world_size > 2")
    assert {job.side for job in stale if job.case.startswith(SUM)} == {SUM, f"default,{SUM}"}
    in_sweep = {job.case for job in recorded.stale("sweep") if job.side == "patched"}
    cases = recorded.sweep_cases()
    assert {c.name for c in cases if SUM in recorded.stamps.triggered(c.experiment)} <= in_sweep
    assert 0 < len(in_sweep) < len(cases) / 5
    assert not [job for job in stale if job.selection == "none"]
    assert not Recorded(Catalog(checkout), "0.9.2rc1").stale("sweep")


def test_shared_code_counts_for_each_fix_that_imports_it(checkout):
    _, stale = stale_after(checkout, "moe/partial_sums.py", "zeros_like", "ones_like")
    assert {SUM, "routed-output-summed-twice"} <= {job.side for job in stale}


def test_a_comment_makes_nothing_stale(checkout):
    fix = "patches/shared_expert_tp_sum/fix.py"
    assert not stale_after(checkout, fix, "Fix: restore", "Fix: bring back")[1]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('releases="<0.10.1")\ndef check_vllms', 'releases="<=0.10.0")\ndef check_vllms'),
        ("if layer.quant_config is None:", "if layer.quant_config is not None:"),
        ("import torch\n", "import math\nimport torch\n\n_FOR_LATER = math.pi\n"),
    ],
)
def test_code_for_another_release_makes_nothing_stale(checkout, old, new):
    assert not stale_after(checkout, "patches/expert_routing_rule/fix.py", old, new)[1]


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("patches/expert_routing_rule/fix.py", "<= 2 * groups", "<= groups"),
        ("moe/routing.py", "when=_WITH_FUSED_ROUTER,\n)", "when=_TAKEN_OVER,\n)"),
        ("moe/routing.py", "EXPERTS = 256", "EXPERTS = 128"),
        ("kernels/gating.py", "+ 1e-20", "+ 1e-10"),
    ],
)
def test_all_that_a_hook_reaches_counts(checkout, file, old, new):
    assert "expert-routing-rule" in {job.side for job in stale_after(checkout, file, old, new)[1]}


def test_the_command_lists_what_is_stale(clone, script):
    assert script("records", "--check", "0.9.2").stdout == "Stale runs: none.\n"
    fix = clone / "patches/phimoe_head_bias/fix.py"
    fix.write_text(fix.read_text().replace("False", "True"))
    result = script("records", "--check", "0.9.2")
    *listed, total = result.stdout.splitlines()
    assert (result.returncode, total) == (1, f"Stale runs: {len(listed)} on 0.9.2rc1.")
    assert all("phimoe" in line for line in listed)


def test_records_are_read_back(tmp_path):
    written = Records(tmp_path / "r.json", {"vllm": "1"})
    written.of("a case")["stock"] = Run("right", exchanges=["mc2"], bits="a", collectives=4)
    written.save()
    assert Records(tmp_path / "r.json", {"vllm": "1"}).cases == written.cases
    with pytest.raises(InputError, match="holds a sweep of"):
        Records(tmp_path / "r.json", {"vllm": "2"})


@pytest.mark.parametrize("text", ["notes", "[]", '{"schema": 2, "installed": 1, "cases": {}}'])
def test_another_file_is_left_alone(tmp_path, text):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(InputError, match="holds no sweep"):
        Records(tmp_path / "r.json", {"vllm": "1"})
    assert (tmp_path / "r.json").read_text() == text
