"""What version 0.2.0 offered, as tests/released/interface.py found it there, still holds."""

import json
import runpy
import shutil

import pytest

from devtools import wheels
from devtools.workspace import REPO
from vllm_ascend_patches.lab.jobs import stale
from vllm_ascend_patches.lab.records import Records
from vllm_ascend_patches.lab.stamps import Stamps
from vllm_ascend_patches.lab.sweep import sides
from vllm_ascend_patches.lab.sweep.cases import cases
from vllm_ascend_patches.plan.catalog import Catalog

RELEASED = REPO / "tests/released"
PROMISED = json.loads((RELEASED / "0.2.0/interface.json").read_text())
INTERFACE = runpy.run_path(str(RELEASED / "interface.py"))


def paths(fields):
    return {each.partition(":")[0] for each in fields}


def test_every_command_flag_and_choice():
    assert set(PROMISED["flags"]) <= set(INTERFACE["flags"]())


@pytest.mark.parametrize(
    "promised",
    [
        pytest.param(each, id=each["pins"]["vllm"], marks=[pytest.mark.slow] * bool(number))
        for number, each in enumerate(PROMISED["releases"])
    ],
)
def test_ids_states_exit_codes_and_json_fields(promised):
    found = INTERFACE["describe"](wheels.pair_sources(promised["pins"]))
    assert promised["states"].items() <= found["states"].items()
    with_values = {each for each in promised["fields"] if not each.endswith("NoneType")}
    assert with_values <= set(found["fields"])
    assert paths(promised["fields"]) <= paths(found["fields"])
    for part in ("statuses", "verdicts", "release"):
        assert found[part] == promised[part]


def test_the_default_set_keeps_its_patches():
    catalog = Catalog()
    for release in PROMISED["releases"]:
        active = {name for name, state in release["states"].items() if state == "active"}
        assert active <= Stamps(catalog, release["pins"]["vllm-ascend"]).active("default")


def test_a_sweep_file_keeps_every_run_and_repeats_no_unpatched_one(tmp_path):
    file = shutil.copy(RELEASED / "0.2.0/sweep.json", tmp_path / "sweep.json")
    before = json.loads(file.read_text())
    records = Records(file, before["installed"])
    records.save()
    assert json.loads(file.read_text()) == before

    stamps = Stamps(Catalog(), before["installed"]["vllm-ascend"])
    sides.renew_earlier_stamps(records, stamps)
    known = cases({name.split()[0] for name in before["cases"]})
    assert set(before["cases"]) <= {case.name for case in known}
    jobs = [sides.job(case, side, stamps) for case in known for side in sides.BOTH]
    due = [job for job in stale(jobs, records) if job.case in before["cases"]]
    assert {job.side for job in due} == {"patched"}  # the fixes have changed since
