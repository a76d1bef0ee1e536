"""Shell scripts, read without running them. bash itself is the reference."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from vllm_ascend_patches.cli.main import main
from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.launch.script import read_script

pytestmark = pytest.mark.usefixtures("models")
# It stands in for the program that bash starts, and tells what it was given.
TELLER = (
    '#!/bin/sh\nshift; printf "%s\\037" "${X-unset}" "$@" >> "$TOLD"; printf "\\036" >> "$TOLD"\n'
)
SCRIPTS = [
    "export X=0; vllm serve m",
    "X=1\nvllm serve m $X",
    "X=1 vllm serve a; vllm serve b",
    "set -a\nX=2\nvllm serve m",
    "export X=1; unset X; vllm serve m",
    'export "X=a b"; env -u Y X=3 vllm serve m',
    "(export X=1); vllm serve m",
    'M=/a/b/ TP=8\nnohup vllm serve "${M%/}" -tp ${TP} --port=80$TP > log 2>&1 &',
    "vllm serve m >log 2>&1 -tp 2 | cat",
    "vllm serve m \\\n  -tp 2 \\\n\nvllm serve n # -tp 4",
    "vllm serve ${M:-a} ${N:=b} $N ${N:+--on} ${Z:+--off} ${1:-first}",
    'A="-tp 2  -dp 4"; B=(--x "a b"); B+=(c); A+=" z"; vllm serve m $A "${B[@]}" ${B[1]}',
    """N=2; vllm serve m --c "{\\"a\\": $N,\n \\"b\\": \\"$N $N\\"}" --d '{"n":'$N'}' a\\ b""",
    "for i in 0 1; do X=$i vllm serve m --port $((8000 + i * 2)); done",
    "for i in {1..2} $(seq 4 5); do vllm serve m $i; done",
    "N=2; for ((i=0; i<N; i++)); do vllm serve m $i; done",
    'start() { local p=$1; shift_=1; vllm serve m $p "$@"; }\np=out; X=4 start 1 a; vllm serve $p',
    'R=d; if [ "$R" = p ]; then T=1; elif [[ $R == d ]]; then T=2; else T=3; fi; vllm serve m $T',
    '[ -z "$T" ] && T=8 || T=4; [ $T -gt 9 ] || export X=5; vllm serve m $T',
    "R=b; case $R in a) T=1;; b|c) T=2;; *) T=3;; esac; vllm serve m $T",
    "echo vllm serve no\ncat <<EOF\nvllm serve no\nEOF\ncd . && vllm serve m",
    "echo 'export X=6' > /dev/null; source ./settings; vllm serve m",
    "cd . && vllm serve m >log -tp 2",
    "vllm serve m \\\n `# why` \\\n -tp 2",
    "echo a | cat | cat\nexport X=8\nvllm serve m > log",
    "echo a | cat | cat\nvllm serve m 2>&1 | cat",
    "A=1 B=2\n# why\nX=$B\nexport X\nvllm serve m $A",
    "export X=7; bash -c 'vllm serve m -tp 2'",
]


@pytest.mark.parametrize("text", SCRIPTS)
def test_a_script_reads_as_bash_runs_it(tmp_path, text):
    Path("settings").write_text("export X=from-file\n")
    Path("vllm").write_text(TELLER)
    Path("vllm").chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "TOLD": str(tmp_path / "told")}
    subprocess.run(["bash", "-c", f"{text}\nwait"], env=environment, timeout=20, check=True)
    told = [call.split("\x1f")[:-1] for call in Path("told").read_text().split("\x1e")[:-1]]
    read = [[each.variables.get("X", "unset"), *each.words] for each in read_script(text, {})]
    assert read == told


@pytest.fixture
def script(capsys, paths):
    def run(text, encoding="utf-8", newline="\n"):
        Path("start.sh").write_text(text, encoding, newline=newline)
        status = main(["audit", "--json", *paths("0.10.2"), "--soc=a3", "--script=start.sh"])
        return status, json.loads(capsys.readouterr().out)

    return run


TWO_SERVERS = """#!/bin/bash
# 两个服务
source /usr/local/Ascend/ascend-toolkit/set_env.sh
MODEL=glm
TP=2
nohup vllm serve $MODEL -tp ${TP} \\
  --host $(hostname) --enable-expert-parallel > first.log 2>&1 &
export VLLM_USE_V1=0
vllm serve qwen
"""


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\r"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("gbk", "\n")],
)
def test_each_server_is_judged_alone_and_the_worst_counts(script, encoding, newline):
    status, report = script(TWO_SERVERS, encoding, newline)
    assert (status, report["verdict"], report["warnings"]) == (1, "exposed", [])
    assert [(each["line"], each["verdict"]) for each in report["servers"]] == [
        (6, "covered"),
        (9, "exposed"),
    ]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("vllm serve glm -tp $(npu-smi info | wc -l)", "$(npu-smi info | wc -l)"),
        ("vllm serve $NO_SUCH_MODEL", "$NO_SUCH_MODEL"),
        ("TP=$1\nvllm serve glm -tp $TP", "$1"),
        ("vllm serve glm -tp 2 $(cat flags)", "$(cat flags)"),
        ("VLLM_USE_V1=`cat v` vllm serve glm", "`cat v`"),
        ('vllm serve glm --additional-config "{\\"dynamic_eplb\\": $(cat x)}"', "$(cat x)"),
        ("if grep -q a b; then TP=2; else TP=4; fi\nvllm serve glm -tp $TP", "condition in line 1"),
    ],
)
def test_a_value_that_only_running_could_give_is_named(script, text, named):
    status, report = script(text)
    assert (status, report["verdict"]) == (1, "unknown")
    assert named in " ".join(report["needs"])


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("vllm serve qwen \\ \n -tp 2", "A space follows a backslash"),
        ("vllm serve qwen -tp 2\n --enforce-eager", "Line 2 starts with --enforce-eager"),
        ("vllm serve qwen -tp 2 $EXTRA", "$EXTRA is not set"),
        (". ./absent.sh\nvllm serve qwen -tp 2", "absent.sh"),
    ],
)
def test_a_likely_slip_is_a_warning(script, text, says):
    _, report = script(text)
    assert report["understood"]["layout"] == "TP2 on A3"
    assert says in " ".join(report["warnings"])


def test_nothing_is_run_and_paths_follow_cd(script):
    _, report = script("touch ran; X=$(touch ran); cd glm\nvllm serve . --port `touch ran`")
    assert report["understood"]["model"].startswith("glm4_moe")
    assert not list(Path().rglob("ran"))


@pytest.mark.parametrize("split", [str.split, lambda text: [text]])
def test_an_exported_variable_reaches_a_typed_command(audit, split):
    report = audit("export VLLM_USE_V1=0; vllm serve qwen > log 2>&1 &", split=split)
    assert ("v0-engine-not-covered" in report["met"], report["warnings"]) == (True, [])


@pytest.mark.parametrize(
    "text",
    [
        "f() { f; }; f",
        "A=xx; for i in {1..99}; do A=$A$A; done",
        "A=(x); for i in {1..99}; do A+=(${A[@]}); done",
        "for i in {1..999999999}; do :; done",
        "for ((i=0; i<999999999; i++)); do :; done",
        "vllm serve 'm",
    ],
)
def test_a_script_without_end_is_an_error(text):
    with pytest.raises(InputError):
        read_script(text, {})
