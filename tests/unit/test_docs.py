"""The docs' links and commands. scripts/pages --check holds the generated pages current."""

import json
import os
import re
import shlex

import pytest

from devtools.workspace import REPO
from vllm_ascend_patches.cli.main import make_parser

PAGES = [REPO / "README.md", *sorted((REPO / "docs").glob("*.md"))]


def commands(page):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.S))
    return list(
        filter(
            None,
            (shlex.split(line, comments=True) for line in blocks.replace("\\\n", "").splitlines()),
        )
    )


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_exist(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
    for program, *args in commands(page):
        if program == "vllm-ascend-patches":
            assert make_parser().parse_args(args).module
        elif program.startswith("scripts/"):
            assert os.access(REPO / program, os.X_OK), program


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()
    ] == []


def test_the_readmes_commands_run(cli, site, tmp_path):
    """scripts/demo runs its `pip install`, and stack/engine/test_serve.py its `vllm serve`."""
    config = {"model_type": "qwen2_moe", "num_experts": 64, "shared_expert_intermediate_size": 64}
    (tmp_path / "config.json").write_text(json.dumps(config))
    ours = [words[1:] for words in commands(PAGES[0]) if words[0] == "vllm-ascend-patches"]
    assert [words[0] for words in ours] == ["list", "audit"]
    installed = site().folder
    for words in ours:
        result = cli(
            *(tmp_path if each == "MODEL" else each for each in words), PYTHONPATH=installed
        )
        assert (result.returncode, "shared-expert-tp-sum" in result.stdout) == (0, True)
