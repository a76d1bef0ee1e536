"""Adding a release: nothing reads as sound until somebody has examined it."""

import ast

import pytest

from devtools import stack, wheels
from devtools.newest import read_newest
from devtools.targets import MissingRole, resolve
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.installation import find_in
from vllm_ascend_patches.plan.matrix import find_pins, identify, in_range, nearest
from vllm_ascend_patches.plan.planner import make_plan

CATALOG = Catalog()


def add_by_hand(root, vllm, ascend):
    """The entry of 0.10.2rc1 again, with other versions."""
    matrix = root / "compat_matrix.yaml"
    (entry,) = [each for each in matrix.read_text().split("\n\n") if '"0.10.2rc1"' in each]
    entry = entry.replace('"0.10.2"', f'"{vllm}"').replace('"0.10.2rc1"', f'"{ascend}"')
    matrix.write_text(f"{matrix.read_text()}\n{entry}\n")


def test_a_release_in_the_matrix_alone_has_every_patch_unsupported(site, checkout):
    add_by_hand(checkout, "0.11.5", "0.11.5")
    installed = site()  # whose source would make many active, and whose version would expire some
    installed.claim("vllm", "0.11.5")
    installed.claim("vllm_ascend", "0.11.5")
    plan = installed.plan(Catalog(checkout))
    assert {each.state.value for each in plan.decisions.values()} == {"unsupported"}
    assert "nobody has examined 0.11.5" in plan.warnings[0]


@pytest.mark.slow
def test_the_same_on_that_releases_published_source(checkout):
    add_by_hand(checkout, "0.9.1", "0.9.1")
    published = find_in(wheels.pair_sources({"vllm": "0.9.1", "vllm-ascend": "0.9.1"}))
    plan = make_plan(Catalog(checkout), published, {})
    assert {each.state.value for each in plan.decisions.values()} == {"unsupported"}


def test_an_unexamined_release_or_patch_fails_lint(clone, script):
    verdicts = clone / "verdicts/0.9.2rc1.yaml"
    verdicts.write_text(verdicts.read_text().replace("dbrx-experts: faulty\n", ""))
    add_by_hand(clone, "0.11.5", "0.11.5")
    result = script("fingerprint", "--check", "0.9.2")
    assert result.returncode == 1
    assert "0.9.2rc1.yaml has no verdict for dbrx-experts." in result.stderr
    assert f"0.11.5.yaml has no verdict for {', '.join(sorted(CATALOG.patches))}." in result.stderr


@pytest.mark.parametrize(
    ("new", "says"),
    [
        ("dbrx-experts: absent", "needs its evidence"),
        ("dbrx-experts: {verdict: fixed}", "must have run, or run and with, or lacks, or read"),
        ("dbrx-experts: {verdict: absent, lacks: 'vllm.config:VllmConfig'}", "but there is"),
        ("dbrx-experts: faulty\ndbrx-expert: faulty", "is no patch"),
    ],
)
def test_a_verdict_needs_evidence_that_holds(clone, script, new, says):
    verdicts = clone / "verdicts/0.9.2rc1.yaml"
    verdicts.write_text(verdicts.read_text().replace("dbrx-experts: faulty", new))
    result = script("fingerprint", "--check", "0.9.2")
    assert (result.returncode, says in result.stderr) == (1, True), result.stderr


def test_a_source_that_is_faulty_elsewhere_cannot_be_called_sound(clone, script):
    verdicts = clone / "verdicts/0.9.2rc1.yaml"
    sound = "eplb-map-file: {verdict: absent, run: 1}"
    verdicts.write_text(verdicts.read_text().replace("eplb-map-file: faulty", sound))
    assert "its symbols are the same" in script("fingerprint", "--check", "0.9.2").stderr


def test_two_releases_of_one_vllm_stand_side_by_side(checkout):
    add_by_hand(checkout, "0.11.5", "0.11.5")
    add_by_hand(checkout, "0.11.5", "0.11.5rc3")
    releases = Catalog(checkout).releases.values()
    candidate, stable = (find_pins(each, releases) for each in ("0.11.5rc3", "v0.11.5"))
    assert (candidate["vllm-ascend"], stable["vllm-ascend"]) == ("0.11.5rc3", "0.11.5")
    assert stack.Stack(candidate).folder != stack.Stack(stable).folder
    assert identify(candidate, releases).name == "0.11.5rc3"


@pytest.mark.parametrize(
    ("typed", "pin"), [("0.10.1", "0.10.1"), ("0.10.1.1", "0.10.1.1"), ("0.10.1rc1", "0.10.1.1")]
)
def test_a_stack_is_named_by_either_version(typed, pin):
    assert stack.find(typed).folder.name == f"0.10.1rc1-vllm-{pin}"


@pytest.mark.parametrize(
    ("versions", "expected"),
    [
        ({"vllm-ascend": "0.10.2rc1", "torch": "2.8.0"}, "0.10.2rc1"),
        ({"vllm-ascend": "0.10.2rc2.dev0", "torch": "2.5.1"}, "0.10.2rc1"),
        ({"vllm-ascend": "0.0.0", "vllm": "0.10.0+empty"}, "0.10.0rc1"),
        ({"vllm-ascend": "0.13.0rc2"}, "0.13.0"),
        ({"vllm-ascend": "0.7.3"}, "0.9.2rc1"),
        ({"torch": "2.5.1+cpu"}, "0.9.2rc1"),
    ],
)
def test_the_emulator_follows_the_release_and_not_torch(versions, expected):
    assert nearest(versions, CATALOG.releases.values()).name == expected


@pytest.mark.parametrize(
    ("versions", "holds"),
    [("", True), (">=0.11", True), ("<0.11", False), ("==0.11.0", True), (">=0.11.0rc2", False)],
)
def test_a_candidate_counts_as_its_release(versions, holds):
    assert in_range("0.11.0rc1", versions) is holds


def test_a_role_that_a_release_lacks_is_an_error():
    oldest = next(iter(CATALOG.releases.values()))
    assert resolve("runner.load_model", oldest).endswith(":NPUModelRunner.load_model")
    with pytest.raises(MissingRole, match="needs the role 'eplb_adaptor'"):
        resolve("eplb_adaptor.__init__", oldest)


def test_a_server_stops_if_a_guards_target_has_moved(site):
    installed = site()
    base = installed.file("vllm.worker.worker_base")
    base.rename(base.with_name("base.py"))
    (error,) = installed.plan().errors
    assert "worker_base.py has no WorkerBase.__init__" in error


@pytest.mark.slow
def test_each_cause_in_the_newest_release_lies_in_its_function():
    pins, readings = read_newest(Catalog())
    folders = dict(zip(["vllm", "vllm_ascend"], wheels.pair_sources(pins)))
    faulty = {patch: each for patch, each in readings.items() if each.verdict == "faulty"}
    assert faulty
    for patch, reading in faulty.items():
        file, _, line = reading.place.partition(":")
        tree = ast.parse((folders[file.partition("/")[0]] / file).read_bytes())
        around = [
            node.name
            for node in ast.walk(tree)
            if hasattr(node, "name") and hasattr(node, "body")
            if node.lineno <= int(line) <= node.end_lineno
        ]
        assert around == reading.function.split("."), patch
