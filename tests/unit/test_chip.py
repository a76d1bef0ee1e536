"""A chip that we have not checked is named as such, from vllm-ascend's build alone."""

import pytest

from vllm_ascend_patches.plan.chip import built_for

WARNING = "built for the 310P3, a chip that we have not checked"


@pytest.mark.parametrize(
    ("line", "chip"),
    [
        ("__soc_version__ = 'ASCEND910B1'", ("A2", True)),
        ("__soc_version__ = 'Ascend910B4-1'", ("A2", True)),
        ("__soc_version__ = 'ASCEND910_9391'", ("A3", True)),
        ("__device_type__ = '_910B'", ("A2", True)),
        ("__device_type__ = '_910_93'", ("A3", True)),
        ("__device_type__ = 'A2'", ("A2", True)),
        ("__device_type__ = 'A3'", ("A3", True)),
        ("__device_type__ = 'A5'", ("A5", False)),
        ("__soc_version__ = 'ASCEND310P3'", ("310P3", False)),
        ("__soc_version__ = 'Ascend910B'", ("910B", False)),  # of the generation before A2
        ("__device_type__ = '_310P'", ("310P", False)),
        ("__device_type__ = '_910_95'", ("910_95", False)),
        ("__device_type__ = detect()", None),
        ("\xff", None),
    ],
)
def test_the_build_names_the_chip(tmp_path, line, chip):
    (tmp_path / "_build_info.py").write_text(f"# Auto-generated file\n{line}\n", "latin-1")
    assert built_for(str(tmp_path)) == chip


def built(stack, soc):
    file = stack.file("vllm_ascend._build_info")
    file.unlink(missing_ok=True)
    if soc:
        file.write_text(f"__soc_version__ = '{soc}'\nraise SystemExit('it was imported')\n")
    return stack.folder


def test_list_and_audit_say_so(cli, site):
    folder = built(site(), "ASCEND310P3")
    text = cli("list", "--path", folder)
    assert (text.returncode, text.stdout.count(f"warning: vllm-ascend is {WARNING}")) == (0, 1)
    report = cli("list", "--json", "--path", folder).json
    assert (report["chip"], report["chip_checked"]) == ("310P3", False)
    assert [WARNING in each for each in report["warnings"]] == [True]
    audit = cli("audit", "--soc", "a2", "--path", folder, "--", "vllm", "serve", "model")
    assert WARNING in audit.stdout


@pytest.mark.parametrize(("soc", "chip"), [("ASCEND910B1", "A2"), (None, None)])
def test_no_warning_for_a_checked_chip_or_an_unbuilt_source(cli, site, soc, chip):
    report = cli("list", "--json", "--path", built(site(), soc)).json
    assert (report["chip"], report["chip_checked"], report["warnings"]) == (chip, bool(chip), [])
