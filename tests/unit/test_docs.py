"""The docs' links and commands. scripts/pages --check holds the generated pages current."""

import json
import os
import re
import shlex

import pytest

from devtools import demo, stack
from devtools.workspace import REPO
from vllm_ascend_patches.cli.main import make_parser

READMES = [REPO / "README.md", REPO / "README.zh.md"]
DOCS = sorted((REPO / "docs").glob("*.md"))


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


@pytest.mark.parametrize("page", [*READMES, *DOCS], ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_exist(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
    for program, *args in commands(page):
        if program == "vllm-ascend-patches":
            assert make_parser().parse_args(args).module
        elif program.startswith("scripts/"):
            assert os.access(REPO / program, os.X_OK), program


@pytest.mark.parametrize("readme", READMES, ids=lambda page: page.name)
def test_a_readme_lists_every_page_and_release_and_shows_the_demo(readme):
    expected = [*(f"docs/{page.name}" for page in DOCS), *stack.releases(), demo.LAUNCH]
    assert [each for each in expected if each not in readme.read_text()] == []


def test_both_readmes_give_the_same_commands():
    assert commands(READMES[0]) == commands(READMES[1])


def test_the_readmes_commands_run(cli, site, tmp_path):
    """scripts/demo runs its `pip install` and `rehearse`, and test_serve.py its `vllm serve`."""
    config = {"model_type": "qwen2_moe", "num_experts": 64, "shared_expert_intermediate_size": 64}
    (tmp_path / "config.json").write_text(json.dumps(config))
    ours = [words[1:] for words in commands(READMES[0]) if words[0] == "vllm-ascend-patches"]
    assert [words[0] for words in ours] == ["list", "audit", "rehearse"]
    installed = site().folder
    for words in ours[:2]:
        result = cli(
            *(tmp_path if each == "MODEL" else each for each in words), PYTHONPATH=installed
        )
        assert (result.returncode, "shared-expert-tp-sum" in result.stdout) == (0, True)
