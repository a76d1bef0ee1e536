import pytest

from vllm_ascend_patches import InputError
from vllm_ascend_patches.launch.triggers import read_trigger
from vllm_ascend_patches.plan.catalog import Catalog

MANIFEST = "patches/shared_expert_tp_sum/manifest.yaml"
MATRIX = "compat_matrix.yaml"


def read_all(root):
    catalog = Catalog(root)
    patches = [
        each._replace(trigger=read_trigger(each.trigger), witnesses=None)
        for each in catalog.patches.values()
    ]
    return patches, catalog.releases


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
        (MANIFEST, '"<0.11"', "0.10.2", "'0.10.2', but must be a range such as"),
        (MANIFEST, 'release: "0.12.0rc1"', "release: soon", "field 'expires.release' is 'soon'"),
        (MANIFEST, 'release: "0.12.0rc1"', "no_upstream_fix: false", "field 'expires' needs a rel"),
        (MANIFEST, "since:", "requires: [nothing]\nsince:", "field 'requires[0]' is 'nothing'"),
        (MANIFEST, "severity: ", "severity: [", "is not valid YAML"),
        (MATRIX, "schema: 2", "schema: 3", "field 'schema' is '3'"),
        (MATRIX, 'torch: "2.5.1", ', "", "field 'releases[0].pins.torch' is missing"),
        (MATRIX, '"0.10.0rc1"', '"0.9.2rc1"', "'releases[1]' repeats the release 0.9.2rc1"),
        (MATRIX, "v1:NPUWorker", "v1 NPUWorker", "field 'releases[0].roles.worker'"),
    ],
)
def test_an_error_names_the_file_and_the_field(checkout, file, old, new, says):
    spoil(checkout, file, old, new)
    with pytest.raises(InputError) as error:
        read_all(checkout)
    assert str(checkout / file) in str(error.value)
    assert says in str(error.value)


@pytest.mark.parametrize("file", [MANIFEST, MATRIX])
@pytest.mark.parametrize("data", [None, b"", b"- a list", b"\xff\x00\x01"])
def test_a_file_that_is_no_mapping_is_named(checkout, file, data):
    (checkout / file).unlink()
    if data is not None:
        (checkout / file).write_bytes(data)
    with pytest.raises(InputError, match=file):
        Catalog(checkout)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(checkout, encoding):
    clean = read_all(checkout)
    for file in (checkout / MANIFEST, checkout / MATRIX):
        file.write_text(file.read_text(), encoding, newline="\r\n")
    assert read_all(checkout) == clean


def test_requirements_come_first_and_may_not_form_a_cycle(checkout):
    spoil(
        checkout,
        "patches/dp_token_exchange/manifest.yaml",
        "expires:",
        "requires: [shared-moe-registration]\nexpires:",
    )
    order = list(Catalog(checkout).patches)
    chain = ["shared-expert-tp-sum", "shared-moe-registration", "dp-token-exchange"]
    assert sorted(chain, key=order.index) == chain
    spoil(checkout, MANIFEST, "since:", "requires: [dp-token-exchange]\nsince:")
    with pytest.raises(InputError, match=r"manifest\.yaml: field 'requires' makes a cycle"):
        Catalog(checkout)


def test_damaged_fingerprints_are_refused(checkout):
    spoil(checkout, "releases/fixes.json", '"releases"', '"relases"')
    with pytest.raises(InputError, match=r"fingerprints\.json.*run scripts/fingerprint"):
        Catalog(checkout).findings("0.10.2rc1")
