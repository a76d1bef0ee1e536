"""A seeded sample of the sweep, through its command, against the recorded results."""

import json
import shutil

import pytest

from devtools.workspace import REPO
from vllm_ascend_patches.cli.main import main
from vllm_ascend_patches.lab.checkpoints import write_checkpoint
from vllm_ascend_patches.lab.experiment import tiny
from vllm_ascend_patches.lab.stamps import experiment_digest
from vllm_ascend_patches.lab.sweep import architectures
from vllm_ascend_patches.plan.installation import find_current, nearest_release

RELEASE = nearest_release()
RECORDED = json.loads((RELEASE.folder / "sweep.json").read_text())
CASE = "qwen3_moe TP1 EP A3 eager float16"


@pytest.mark.any_release
def test_the_recorded_sweep_has_every_registered_architecture():
    found = architectures.find(find_current())
    assert (set(found.models), found.not_checked) == (
        set(RECORDED["models"]),
        RECORDED["not_checked"],
    )


def test_a_sample_ends_as_recorded_and_resumes(tmp_path, capfd):
    # Two ranks at most, and no pipeline: there a failure can show as a crash or as a hang.
    command = ["verify", "--sweep", "--json", r"--filter= (TP[12]|DP2xTP1) ", "--sample=3"]
    command += [f"--seed={sum(RELEASE.name.encode())}", f"--results={tmp_path}/results.json"]
    assert main(command) == 0
    first = capfd.readouterr()
    assert "[6/6, 0 min left]" in first.err
    report = json.loads(first.out)
    assert set(report) >= {
        "schema",
        "emulated",
        "installed",
        "unnoticed",
        "overlapped",
        "not_checked",
    }
    for row in report["cases"]:
        assert set(row) >= {"triggers", "problems"}
        for side in ("stock", "patched"):
            recorded = RECORDED["cases"][row["case"]][side]
            assert (row[side]["verdict"], row[side]["of"]) == (recorded["verdict"], recorded["of"])
    assert main(command) == 0
    again = capfd.readouterr()
    assert (again.out, "min left" in again.err) == (first.out, False)


@pytest.mark.releases("<0.10")
def test_it_resumes_from_a_machine_that_rounds_differently(tmp_path, capfd):
    file = tmp_path / "results.json"
    stock = {**RECORDED["cases"][CASE]["stock"], "bits": "another CPU's"}
    file.write_text(json.dumps({**RECORDED, "cases": {CASE: {"stock": stock}}}))
    assert main(["verify", "--sweep", "--json", f"--filter=^{CASE}$", f"--results={file}"]) == 0
    printed = capfd.readouterr()
    (row,) = json.loads(printed.out)["cases"]
    assert row["stock"]["bits"] == row["patched"]["bits"]
    assert printed.err.index(f"{CASE}, patched") < printed.err.index(f"{CASE}, stock")


@pytest.mark.releases("<0.10")
def test_it_resumes_from_a_file_of_the_last_release(tmp_path, capfd):
    case = "phimoe TP2 EP A3 eager float16"
    file = shutil.copy(REPO / "tests/released/0.2.0/sweep.json", tmp_path / "results.json")
    before = json.loads(file.read_text())["cases"]
    assert main(["verify", "--sweep", f"--filter=^{case}$", f"--results={file}"]) == 0
    printed = capfd.readouterr().err
    assert (f"{case}, patched: right" in printed, f"{case}, stock" in printed) == (True, False)

    def verdicts(cases):
        return {(name, side): run["verdict"] for name in cases for side, run in cases[name].items()}

    assert verdicts(json.loads(file.read_text())["cases"]) == verdicts(before)


def test_writing_a_checkpoint_changes_no_stamp(tmp_path):
    experiment = tiny("deepseek_v3", config={"rope_scaling": {"type": "yarn", "factor": 2.0}})
    before = experiment_digest(experiment)
    write_checkpoint("deepseek_v3", tmp_path, **experiment.checkpoint.changes)
    assert experiment_digest(experiment) == before
