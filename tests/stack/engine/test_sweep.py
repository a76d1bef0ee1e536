"""A seeded slice of the sweep, through its command, against the recorded results."""

import json
from importlib import metadata

import pytest

from devtools.sweep_page import RESULTS
from vllm_ascend_patches.cli.main import main
from vllm_ascend_patches.plan.installation import find_current
from vllm_ascend_patches.sweep import architectures, results
from vllm_ascend_patches.sweep.cases import cases

pytestmark = pytest.mark.stacks("0.9.2", "0.10.0", "0.10.1.1", "0.10.2", "0.12.0")
RELEASE = metadata.version("vllm")


@pytest.fixture(scope="module")
def recorded():
    return results.read(RESULTS / f"{RELEASE}.json")


def test_the_recorded_sweep_has_every_registered_architecture(recorded):
    found = architectures.find(find_current())
    assert {case.name for case in cases(found.models)} == set(recorded["cases"])
    assert found.not_checked == recorded["not_checked"]


def test_a_slice_ends_as_recorded_and_resumes(recorded, tmp_path, capfd):
    # Two ranks at most, and no pipeline: there a failure can show as a crash or as a hang.
    command = ["verify", "--sweep", "--json", r"--filter= (TP[12]|DP2xTP1) ", "--sample=2"]
    command += [f"--seed={RELEASE.replace('.', '')}", f"--results={tmp_path}/results.json"]
    assert main(command) == 0
    first = capfd.readouterr()
    assert "[4/4, 0 min left]" in first.err
    for row in json.loads(first.out)["cases"]:
        for side in ("stock", "patched"):
            assert row[side]["verdict"] == recorded["cases"][row["case"]][side]["verdict"], row
    assert main(command) == 0
    again = capfd.readouterr()
    assert (again.out, "min left" in again.err) == (first.out, False)


@pytest.mark.stacks("0.9.2")
def test_it_resumes_from_a_machine_that_rounds_differently(recorded, tmp_path, capfd):
    case, file = "qwen3_moe TP1 EP A3 eager float16", tmp_path / "results.json"
    stock = {**recorded["cases"][case]["stock"], "bits": "another CPU's"}
    file.write_text(json.dumps({**recorded, "cases": {case: {"stock": stock}}}))
    assert main(["verify", "--sweep", "--json", f"--filter=^{case}$", f"--results={file}"]) == 0
    printed = capfd.readouterr()
    (row,) = json.loads(printed.out)["cases"]
    assert row["stock"]["bits"] == row["patched"]["bits"]
    assert printed.err.index(f"{case}, patched") < printed.err.index(f"{case}, stock")
