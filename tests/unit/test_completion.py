import subprocess

import pytest


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("a", ["audit"]),
        (
            "show shared-",
            ["shared-expert-dp-shards", "shared-expert-tp-sum", "shared-moe-registration"],
        ),
        ("verify dbrx-experts deepseek", ["deepseek-fp16-scale"]),
        ("verify --sw", ["--sweep"]),
        ("audit --soc ", ["a2", "a3"]),
        ("matrix --requirements 0.12", ["0.12.0"]),
        ("list --path ", []),
        ("emulate -- vllm --", []),
    ],
)
def test_bash_offers(cli, line, offers):
    script = cli("completion", "bash").stdout + (
        'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _vllm_ascend_patches; echo "${COMPREPLY[@]}"'
    )
    words = ["vllm-ascend-patches", *line.split(" ")]
    shown = subprocess.check_output(["bash", "-c", script, "bash", *words], text=True, timeout=30)
    assert shown.split() == offers
