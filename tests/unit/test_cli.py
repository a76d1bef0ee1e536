import contextlib
import os
import pty
import re
import subprocess
import sys

import pytest

from vllm_ascend_patches.cli.main import main
from vllm_ascend_patches.plan.catalog import Catalog

CATALOG = Catalog()
SUM = "shared-expert-tp-sum"


def states(result):
    return {patch["id"]: patch["state"] for patch in result.json["patches"]}


def test_list_json_keeps_the_contract(cli, site):
    result = cli("list", "--json", "--path", site().folder)
    assert result.returncode == 0
    assert result.json["schema"] == 1
    assert result.json["installed"] == {"vllm": "0.10.2", "vllm-ascend": "0.10.2rc1"}
    in_force = dict.fromkeys(CATALOG.needed_on("0.10.2rc1"), "active")
    assert states(result) == {**in_force, "mc2-over-a2-limits": "disabled"}
    (patch,) = [each for each in result.json["patches"] if each["id"] == SUM]
    assert patch["severity"] == "wrong-output"
    assert patch["reason"]
    assert "https://github.com/vllm-project/vllm-ascend/pull/2898" in patch["upstream"]


def test_all_adds_the_needless_patches(cli, site):
    assert set(states(cli("list", "--all", "--json", "--path", site().folder))) == set(
        CATALOG.patches
    )


def test_a_pipe_gets_one_line_a_patch(cli, site):
    lines = cli("list", "--all", "--path", site().folder).stdout.splitlines()
    assert [line.split()[0] for line in lines[3:]] == sorted(CATALOG.patches)


@pytest.mark.parametrize("command", [["list", "--all"], ["show", SUM], ["matrix"]], ids=" ".join)
def test_a_terminal_of_80_columns_gets_whole_ids(site, command):
    ours, theirs = pty.openpty()
    paths = [] if command == ["matrix"] else ["--path", site().folder]
    with subprocess.Popen(
        [sys.executable, "-m", "vllm_ascend_patches", *command, *paths],
        stdout=theirs,
        env={**os.environ, "COLUMNS": "80", "TERM": "xterm"},
    ):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal says that it is closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    text = re.sub(r"\x1b\[[0-9;]*m", "", shown.decode())
    assert max(map(len, text.splitlines())) <= 80
    assert "\u2026" not in text
    assert all(name in text for name in ([SUM] if "show" in command else CATALOG.patches))


def test_drift_is_a_finding(cli, site):
    stack = site()
    stack.edit("vllm.model_executor.models.glm4_moe", "tp_size > 1:", "tp_size > 2:")
    for command in (["list"], ["show", SUM]):
        result = cli(*command, "--path", stack.folder)
        assert result.returncode == 1
        assert "Glm4MoE differs in" in result.stdout


@pytest.mark.parametrize(
    ("plugins", "status"),
    [("ascend", 1), ("", 1), ("ascend, vllm_ascend_patches", 1), ("ascend,vllm_ascend_patches", 0)],
)
def test_vllm_plugins_can_shut_us_out(cli, site, plugins, status):
    result = cli("list", "--json", "--path", site().folder, VLLM_PLUGINS=plugins)
    assert result.returncode == status
    assert states(result)[SUM] == ("disabled" if status else "active")


def test_a_version_off_its_pin_is_pointed_out(cli, site):
    stack = site()
    (stack.folder / "torch-2.8.0.dist-info").mkdir()
    (stack.folder / "torch-2.8.0.dist-info/METADATA").write_text("Name: torch\nVersion: 2.8.0\n")
    result = cli("list", "--path", stack.folder)
    assert result.returncode == 0
    assert "torch is 2.8.0, but the image of vllm-ascend 0.10.2rc1 pins 2.7.1" in result.stdout


def test_path_takes_an_image_with_editable_installs(cli, site, tmp_path):
    source = site(inside="image/workspace").folder
    packages = tmp_path / "image/usr/local/python3.11.13/lib/python3.11/site-packages"
    packages.mkdir(parents=True)
    for info in source.glob("*.dist-info"):
        info.rename(packages / info.name)
    (source / "ascend").mkdir()
    (source / "vllm_ascend").rename(source / "ascend/vllm_ascend")
    (packages / "__editable__.vllm-0.10.2.pth").write_text("/workspace\n")
    (packages / "__editable___vllm_ascend_0_10_2rc1_finder.py").write_text(
        "MAPPING: dict[str, str] = {'vllm_ascend': '/workspace/ascend/vllm_ascend'}\n"
    )
    for path in (packages, tmp_path / "image"):
        assert states(cli("list", "--json", "--path", path))[SUM] == "active"


def test_without_vllm_list_says_why(cli):
    result = cli("list")
    assert result.returncode == 0
    assert "not installed" in result.stdout


def test_show_tells_the_whole_story(cli, site):
    text = cli("show", "Shared_Expert_TP_Sum", "--path", site().folder).stdout
    for part in (
        "Symptom",
        "Trigger",
        "Cause",
        "Targets",
        "Releases",
        "Expires",
        "Evidence",
        "pull/2898",
    ):
        assert part in text
    assert "wraps vllm_ascend.ops.common_fused_moe:AscendFusedMoE.forward_impl" in text
    assert "0.12.0rc1 fixed: case" in text
    assert "No patch has yet run on an NPU." in text


def test_show_ends_with_a_report_only_where_upstream_still_has_the_fault(cli, site):
    folder = site().folder
    text = cli("show", "expert-count-uneven", "--path", folder).stdout
    assert re.findall(r"^### (\w+)", text, re.MULTILINE) == [
        "Launch",
        "Expected",
        "Seen",
        "Cause",
        "Evidence",
    ]
    assert re.search(r"vllm serve MODEL .*--enable-expert-parallel", text)
    assert re.search(r"token_dispatcher\.py:\d+", text)
    assert "not on an NPU" in text
    for mended in ("dbrx-experts", SUM):
        assert "[Bug]" not in cli("show", mended, "--path", folder).stdout


def test_a_reported_fault_is_in_the_default_set_and_named_as_such(cli, site):
    idle, folder = "idle-rank-skips-graph", site().folder
    listed = {each["id"]: each for each in cli("list", "--json", "--path", folder).json["patches"]}
    assert (listed[idle]["state"], listed[idle]["evidence"]) == ("active", "reported")
    assert listed[SUM]["evidence"] == "reproduced"
    assert "upstream saw it on hardware" in cli("show", idle, "--path", folder).stdout


@pytest.mark.parametrize("name", CATALOG.patches)
def test_every_patch_can_be_shown(capsys, name):
    assert main(["show", name]) == 0
    assert name in capsys.readouterr().out


def test_matrix_prints_pins_for_pip(cli):
    assert cli("matrix", "--requirements", "v0.10.1.1").stdout.split() == [
        "vllm==0.10.1.1",
        "vllm-ascend==0.10.1rc1",
        "torch==2.7.1",
        "torch-npu==2.7.1.dev20250724",
    ]
    releases = cli("matrix", "--json").json["releases"]
    assert [each["pins"] for each in releases] == [
        pins for each in CATALOG.releases.values() for pins in each.pairs
    ]


@pytest.mark.parametrize(
    ("args", "environment", "says"),
    [
        ([], {}, "required: COMMAND"),
        (["list"], {"VLLM_ASCEND_PATCHES": "shared-expert-tp-sun"}, f"Did you mean '{SUM}'"),
        (["list", "--path", "no/such/folder"], {}, "no/such/folder is no folder"),
        (["show", "shared-expert"], {}, f"Did you mean '{SUM}'"),
        (["matrix", "--requirements", "0.8.5"], {}, "It has 0.9.2, "),
        (["verify"], {}, "scripts/stack"),
        (["emulate", "--soc", "a3"], {}, "needs a command"),
        (["emulate", "--soc", "a4", "--", "true"], {}, "invalid choice"),
        (["emulate", "--", "no-such-program"], {}, "Cannot run 'no-such-program'"),
    ],
)
def test_bad_input_exits_with_2(cli, args, environment, says):
    result = cli(*args, **environment)
    assert result.returncode == 2
    assert says in result.stderr


def test_emulate_hands_over_arguments_and_exit_status(cli):
    script = 'echo "$VLLM_ASCEND_PATCHES_EMULATOR_SOC $VLLM_HOST_IP $0"; exit 7'
    result = cli("emulate", "--soc", "A3", "--", "sh", "-c", script, "--soc")
    assert (result.stdout, result.returncode) == ("a3 127.0.0.1 --soc\n", 7)
