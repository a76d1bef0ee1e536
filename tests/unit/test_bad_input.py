"""Each gets one paragraph with the cause, the right exit status, and no traceback."""

import os
import re
import subprocess
import sys

import pytest

from devtools.wheels import sources

GLM = "vllm.model_executor.models.glm4_moe"
SUM = "shared-expert-tp-sum"


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda file: file.write_text(""), "glm4_moe.py is empty"),
        (lambda file: file.write_text("def broken(:"), "glm4_moe.py is not valid Python"),
        (lambda file: file.write_bytes(b"\xff\x00"), "glm4_moe.py is not valid Python"),
        (lambda file: file.write_text("class Glm4MoE: x = 1" + "+1" * 900), "nested too deeply"),
        (lambda file: file.write_text("#" * 5_000_000), "over the limit of 4 MB"),
        (lambda file: file.symlink_to(file), "cannot be read (Too many levels"),
        (os.mkfifo, "not a regular file"),
        (lambda file: None, "found none"),
    ],
)
def test_a_spoilt_source_file_is_drift(cli, site, spoil, says):
    stack = site()
    stack.file(GLM).unlink()
    spoil(stack.file(GLM))
    result = cli("list", "--json", "--path", stack.folder)
    assert result.returncode == 1
    (patch,) = [each for each in result.json["patches"] if each["id"] == SUM]
    assert patch["state"] == "drifted"
    assert says in patch["reason"]


def test_a_path_with_two_versions(cli, site):
    result = cli("list", "--path", site("0.9.2", "a").folder, "--path", site("0.10.2", "b").folder)
    assert result.returncode == 2
    assert re.search(r"several versions of vllm\S*: 0\.10\.2\S*, 0\.9\.2", result.stderr)


def test_a_vllm_with_the_wrong_vllm_ascend(cli):
    paths = ["--path", sources("vllm", "0.9.2"), "--path", sources("vllm-ascend", "0.10.2rc1")]
    result = cli("list", *paths)
    assert result.returncode == 1
    assert "vllm 0.9.2 does not go with vllm-ascend 0.10.2rc1. Install" in result.stdout
    assert "vllm 0.10.2 with vllm-ascend 0.10.2rc1" in result.stdout


def test_a_vllm_for_another_device(cli):
    result = cli("list", "--path", sources("vllm", "0.10.2"))
    assert result.returncode == 0
    assert "vllm-ascend is not installed, so no patch applies" in result.stdout


def test_a_selection_over_the_limit(cli):
    result = cli("list", VLLM_ASCEND_PATCHES="all," * 30_000)
    assert result.returncode == 2
    assert "over the limit of 16384" in result.stderr
    assert len(result.stderr) < 300


@pytest.mark.parametrize("command", [["list", "--all"], ["matrix", "--json"]], ids=" ".join)
def test_a_closed_pipe(command):
    read, write = os.pipe()
    os.close(read)
    command = [sys.executable, "-m", "vllm_ascend_patches", *command]
    result = subprocess.run(command, stdout=write, stderr=subprocess.PIPE, timeout=60, check=False)
    os.close(write)
    assert (result.returncode, result.stderr) == (141, b"")


def test_text_from_outside_is_only_text_even_in_an_ascii_locale(cli, site):
    stack = site(inside="[red]caf\u00e9\x1b[2J")
    stack.edit(GLM, "tp_size > 1:", "tp_size > 2:")
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    for args, status in [(["list", "--path", stack.folder], 1), (["show", "\u00e9\x1b[2J"], 2)]:
        result = cli(*args, **ascii_only)
        shown = result.stdout + result.stderr
        assert result.returncode == status
        assert shown.isascii()
        assert "\x1b" not in shown
        assert r"\x1b[2J" in shown
