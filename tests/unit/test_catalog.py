import shutil

import pytest

from vllm_ascend_patches import InputError
from vllm_ascend_patches.plan.catalog import load_catalog
from vllm_ascend_patches.plan.sources import read_snapshots

MANIFEST = "patches/shared_expert_tp_sum/manifest.yaml"
MATRIX = "compat_matrix.yaml"


def spoil(checkout, file, old, new):
    text = (checkout / file).read_text()
    assert old in text
    (checkout / file).write_text(text.replace(old, new, 1))


@pytest.mark.parametrize(
    ("file", "old", "new", "says"),
    [
        (MANIFEST, "severity: wrong-output\n", "", "field 'severity' is missing"),
        (MANIFEST, "wrong-output", "bad", "field 'severity' is 'bad', but must be one of"),
        (MANIFEST, "evidence:", "evidense:", "field 'evidense' is unknown"),
        (MANIFEST, "evidence:", "severity: hang\nevidence:", "field 'severity' is given twice"),
        (MANIFEST, "id: shared-expert-tp-sum", "id: another-id", "field 'id' must match"),
        (MANIFEST, "min_tp: 2", "min_tp: two", "field 'trigger[0].min_tp' is 'two'"),
        (MANIFEST, "soc: a3", "chip: a3", "field 'trigger[0].chip' is unknown"),
        (MANIFEST, '["0.10.2"]', '["0.10"]', "field 'variants[0].releases[0]' is '0.10'"),
        (MANIFEST, '["0.10.2"]', "0.10.2", "field 'variants[0].releases' must be a list"),
        (MANIFEST, "fix: fix.py", "fix: fix_x.py", "field 'variants[0].fix' names fix_x.py"),
        (MANIFEST, "moe:AscendFusedMoE.__", "moe.AscendFusedMoE.__", "'variants[0].wraps[0]'"),
        (MANIFEST, 'release: "0.12.0rc1"', "release: soon", "field 'expires.release' is 'soon'"),
        (MANIFEST, 'release: "0.12.0rc1"', "no_upstream_fix: true", "field 'expires' needs either"),
        (MANIFEST, "since:", "requires: [nothing]\nsince:", "field 'requires[0]' is 'nothing'"),
        (MANIFEST, "severity: ", "severity: [", "is not valid YAML"),
        (MATRIX, "schema: 1", "schema: 2", "field 'schema' is '2'"),
        (MATRIX, 'torch: "2.5.1", ', "", "field 'releases[0].pins.torch' is missing"),
        (MATRIX, 'vllm: "0.10.0"', 'vllm: "0.9.2"', "'releases[1].pins.vllm' repeats"),
        (MATRIX, "patches: [", "patches: [dp-exchange, ", "field 'releases[0].patches[0]'"),
    ],
)
def test_an_error_names_the_file_and_the_field(checkout, file, old, new, says):
    spoil(checkout, file, old, new)
    with pytest.raises(InputError) as error:
        load_catalog(checkout)
    assert str(checkout / file) in str(error.value)
    assert says in str(error.value)


@pytest.mark.parametrize("file", [MANIFEST, MATRIX])
@pytest.mark.parametrize("data", [None, b"", b"- a list", b"\xff\x00\x01"])
def test_a_file_that_is_no_mapping_is_named(checkout, file, data):
    (checkout / file).unlink()
    if data is not None:
        (checkout / file).write_bytes(data)
    with pytest.raises(InputError, match=file):
        load_catalog(checkout)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(checkout, encoding):
    clean = load_catalog(checkout)
    for file in (checkout / MANIFEST, checkout / MATRIX):
        file.write_text(file.read_text(), encoding, newline="\r\n")
    assert load_catalog(checkout) == clean


def test_requirements_come_first_and_may_not_form_a_cycle(checkout):
    spoil(
        checkout,
        "patches/dp_token_exchange/manifest.yaml",
        "expires:",
        "requires: [shared-moe-registration]\nexpires:",
    )
    order = list(load_catalog(checkout).patches)
    chain = ["shared-expert-tp-sum", "shared-moe-registration", "dp-token-exchange"]
    assert sorted(chain, key=order.index) == chain
    spoil(checkout, MANIFEST, "since:", "requires: [dp-token-exchange]\nsince:")
    with pytest.raises(InputError, match=r"manifest\.yaml: field 'requires' makes a cycle"):
        load_catalog(checkout)


def test_a_target_has_one_replacement_at_most(checkout):
    shutil.copytree((checkout / MANIFEST).parent, checkout / "patches/a_twin")
    spoil(checkout, "patches/a_twin/manifest.yaml", "id: shared-expert-tp-sum", "id: a-twin")
    with pytest.raises(InputError, match="which a-twin replaces too"):
        load_catalog(checkout)


def test_fingerprints_behind_the_manifest_are_refused(checkout):
    spoil(checkout, MANIFEST, "glm4_moe:Glm4MoE", "glm4_moe:Glm4MoeMLP")
    with pytest.raises(InputError, match=r"fingerprints\.json.*run scripts/fingerprint"):
        read_snapshots(load_catalog(checkout).patches["shared-expert-tp-sum"])
