"""The recorded traffic, and what a fault of requests means for records and audits."""

import pytest

from devtools.recorded import Recorded
from vllm_ascend_patches.lab.traffic.cases import cases, problems
from vllm_ascend_patches.launch.requests import KINDS
from vllm_ascend_patches.plan.catalog import Catalog

CATALOG = Catalog()


@pytest.mark.parametrize("release", CATALOG.releases)
def test_each_release_has_served_500_requests_rightly(release):
    recorded = Recorded(CATALOG, release)
    assert not recorded.stale("traffic")
    runs = [(j, recorded.records["traffic"].of(j.case)[j.side]) for j in recorded.jobs("traffic")]
    assert not [problem for job, run in runs for problem in problems(job, run)]
    assert sum(run.served["requests"] for _, run in runs) >= 500


def test_each_server_gets_every_kind_of_request():
    for case in cases("0.12.0rc1"):
        requests = [each for wave in case.requests for each in wave]
        assert case.request_kinds == set(KINDS) - {"thinking-budget"}  # its reproducer sends that
        assert {"stop", "stream", "n", "min_p"} <= {name for r in requests for name in r.fields}
        assert {each.hangs_up_after for each in requests} > {None, 0}


def test_a_fix_for_requests_stamps_the_traffic_and_not_the_sweep(checkout):
    fix = checkout / "patches/ascend_scheduler_grammar/fix.py"
    fix.write_text(f"{fix.read_text()}\nprint('changed')\n")
    recorded = Recorded(Catalog(checkout), "0.10.2rc1")
    assert len(recorded.stale("traffic")) == 2  # the servers with that scheduler
    assert not recorded.stale("sweep")


@pytest.mark.usefixtures("models")
def test_audit_names_the_requests_that_set_a_fault_off(audit):
    patch = "ascend-scheduler-grammar"
    for selection, verdict in [("default", "fine"), (f"-{patch}", "exposed")]:
        report = audit(f"VLLM_ASCEND_PATCHES={selection} vllm serve dense")
        (fault,) = [each for each in report["faults"] if each["id"] == patch]
        assert (report["verdict"], fault["requests"]) == (verdict, ["grammar"])
        assert "requests with (a grammar" in fault["because"]
    other_scheduler = audit("vllm serve dense --scheduling-policy priority")
    assert patch not in [each["id"] for each in other_scheduler["faults"]]
