"""What `audit` does not call fine: launches that cannot start, and what no run has shown."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from devtools.workspace import REPO
from model_folders import FP8, write
from vllm_ascend_patches.audit import coverage
from vllm_ascend_patches.lab.published import DEEPSEEK, GLM, QWEN, description
from vllm_ascend_patches.launch.command import Command
from vllm_ascend_patches.launch.flags import parse

pytestmark = pytest.mark.usefixtures("models")
COMPRESSED = {"quantization_config": {"quant_method": "compressed-tensors"}}
# It is as the recorded runs have it, so that nothing of it is unchecked.
SMALL_HEADS = {**QWEN, "head_dim": 16}


@pytest.mark.parametrize(
    ("release", "config", "flags", "fault", "says"),
    [
        ("0.12.0", {**DEEPSEEK, **FP8}, "", "format-not-in-release", "fp8"),
        ("0.12.0", {**DEEPSEEK, **FP8}, "-q ascend", "format-not-in-release", "fp8"),
        ("0.10.2", {**QWEN, **COMPRESSED}, "", "format-not-in-release", "compressed-tensors"),
        ("0.9.2", QWEN, "-q awq", "format-not-in-release", "awq"),
        ("0.9.2", GLM, "", "model-not-in-release", "Glm4MoeForCausalLM"),
        ("0.9.2", {**GLM, "architectures": None}, "", "model-not-in-release", "glm4_moe"),
        ("0.10.2", QWEN, "-tp 7 -ep", "heads-not-divisible", "32 attention heads"),
        ("0.10.2", GLM, "-tp 6 -ep", "heads-not-divisible", "8 KV heads"),
        ("0.10.2", QWEN, "--max-model-len 128k", "context-too-long", "40960"),
    ],
)
def test_a_launch_that_cannot_start_is_exposed(audit, release, config, flags, fault, says):
    report = audit(f"vllm serve {write(Path('model'), config)} {flags}", release)
    (found,) = [each for each in report["faults"] if each["id"] == fault]
    assert (report["verdict"], found["status"]) == ("exposed", "refused")
    assert says in found["summary"]


@pytest.mark.parametrize(
    ("config", "command"),
    [
        ({**QWEN, **COMPRESSED}, "vllm serve model"),
        (QWEN, "VLLM_ALLOW_LONG_MAX_MODEL_LEN=1 vllm serve model --max-model-len 128k"),
        ({**QWEN, "rope_scaling": {"factor": 4}}, "vllm serve model --max-model-len 128k"),
    ],
)
def test_its_neighbour_starts(audit, config, command):
    write(Path("model"), config)
    assert audit(command, "0.12.0")["verdict"] == "fine"


@pytest.mark.parametrize(
    ("release", "model", "own_tp", "prefill_tp", "decode_tp", "says"),
    [
        ("0.12.0", "deepseek", 4, None, None, "needs the dp_size and the tp_size"),
        ("0.12.0", "deepseek", 4, 8, 2, "it declares tp_size 8 for its own side"),
        ("0.10.2", "deepseek", 2, 2, 4, "no larger tp_size for decode"),
        ("0.12.0", "qwen", 4, 4, 3, "must divide"),
        ("0.12.0", "deepseek", 4, 4, 3, None),
        ("0.10.2", "deepseek", 4, 8, 2, None),
    ],
)
def test_a_connector_needs_sizes_that_fit(
    audit, release, model, own_tp, prefill_tp, decode_tp, says
):
    sizes = {"prefill": prefill_tp, "decode": decode_tp}
    extra = {side: {"dp_size": 1, "tp_size": tp} for side, tp in sizes.items() if tp}
    config = {"kv_connector": "MooncakeConnectorV1", "kv_role": "kv_producer"}
    text = json.dumps({**config, "kv_connector_extra_config": extra})
    report = audit(f"vllm serve {model} -tp {own_tp} --kv-transfer-config '{text}'", release)
    found = [each["summary"] for each in report["faults"] if each["id"] == "kv-transfer-sizes"]
    assert [says in each for each in found] == [True] * bool(says)
    assert ("declared sizes that are not its own" in report["unchecked"]) is (prefill_tp == 8)


def test_a_setting_that_the_release_never_reads_is_only_a_warning(audit):
    flags = """--additional-config '{"enable_weight_nz_layout": true}'"""
    report = audit(f"vllm serve qwen {flags}", "0.12.0")
    assert "enable_weight_nz_layout" not in str(report["unchecked"])
    assert "ignores enable_weight_nz_layout" in str(report["warnings"])


@pytest.mark.parametrize("release", ["0.18.0", "0.23.0"])
@pytest.mark.parametrize("role", ["kv_producer", "kv_consumer", "kv_both"])
def test_only_a_node_that_does_both_refuses_the_recompute_scheduler(audit, release, role):
    node = json.dumps({"kv_connector": "MooncakeConnectorV1", "kv_role": role})
    flags = """--additional-config '{"recompute_scheduler_enable": true}'"""
    report = audit(f"vllm serve qwen {flags} --kv-transfer-config '{node}'", release)
    assert ("recompute-scheduler-refused" in str(report["faults"])) is (role == "kv_both")
    is_ignored = (release, role) == ("0.23.0", "kv_producer")
    assert ("ignores recompute_scheduler_enable" in str(report["warnings"])) is is_ignored


def test_a_variable_that_the_release_never_reads_is_only_a_warning(audit):
    report = audit("VLLM_ASCEND_ENABLE_NEW_THING=1 vllm serve qwen", "0.12.0")
    assert "NEW_THING" not in str(report["unchecked"])
    assert "VLLM_ASCEND_ENABLE_NEW_THING" in str(report["warnings"])


def test_quantized_weights_must_be_named(audit):
    write(Path("model"), QWEN, description(QWEN))
    assert "quantization-not-named" in audit("vllm serve model")["met"]
    assert "quantization-not-named" not in audit("vllm serve model -q ascend")["met"]


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("vllm serve invented", "model type invented"),
        ("vllm serve model --speculative-config.method eagle3", "speculative decoding (eagle3)"),
        ("vllm serve model -tp 8 -dcp 2", "decode context parallelism"),
        ("vllm serve model -pcp 2", "prefill context parallelism"),
        ("VLLM_ASCEND_ENABLE_PREFETCH_MLP=1 vllm serve model", "VLLM_ASCEND_ENABLE_PREFETCH_MLP"),
        ("vllm serve model --additional-config.dump_config d.json", "dump_config"),
        ("vllm serve model --enable-dbo", "--enable-dbo"),
        ("vllm serve model --kv-cache-dtype fp8", "--kv-cache-dtype fp8"),
    ],
)
def test_what_no_run_had_is_named(audit, command, named):
    write(Path("model"), SMALL_HEADS)
    write(Path("invented"), {**SMALL_HEADS, "model_type": "invented", "architectures": ["New"]})
    report = audit(command, "0.12.0")
    assert (report["verdict"], report["unchecked"]) == ("fine", [named])


def test_flashcomm1_is_patched_where_a_block_sums_by_itself(audit):
    write(Path("dots"), {**GLM, "model_type": "dots1", "architectures": ["Dots1ForCausalLM"]})
    report = audit("VLLM_ASCEND_ENABLE_FLASHCOMM1=1 vllm serve dots -tp 2 -ep", "0.12.0")
    assert report["met"]["flashcomm1-sums-other-tokens"] == "covered"


def test_unchecked_follows_the_records(tmp_path):
    launch = parse(Command(["qwen", "-tp=2", "--enforce-eager"], {}), "a2", ())
    launch = replace(launch, release="0.10.2rc1")
    model = ["model type qwen3_moe", "heads of size 128", "bfloat16", "A2"]

    def unchecked(**runs):
        (tmp_path / coverage.FILE).write_text(json.dumps(runs))
        return coverage.unchecked(launch, tmp_path)

    apart = [[*model, "tensor parallelism"], [*model, "eager mode"]]
    together = [[*model, "tensor parallelism", "eager mode"]]
    assert unchecked(qwen3_moe=together) == []
    assert unchecked(qwen3_moe=apart) == ["tensor parallelism with eager mode"]
    assert unchecked(qwen3_moe=apart[:1], mixtral=together) == ["eager mode"]


def test_strict_fails_on_what_is_unchecked(cli, paths, tmp_path):
    write(tmp_path / "model", SMALL_HEADS)
    audit = ["audit", *paths("0.12.0"), "--soc=a2"]
    launch = ["--", "vllm", "serve", tmp_path / "model", "--port=1", "--no-enable-prefix-caching"]
    assert cli(*audit, "--strict", *launch).returncode == 0
    launch += ["--enable-dbo", "--disable-cascade-attn"]
    lenient, strict = cli(*audit, *launch), cli(*audit, "--strict", *launch)
    assert (lenient.returncode, strict.returncode) == (0, 1)
    lines = strict.stdout.splitlines()
    assert lines[0].split() == ["model", "qwen3_moe,", "128", "experts"]
    assert lines[-1].startswith("fine: no known fault; 2 unchecked")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("--enable-expert-paralel", "--enable-expert-parallel"), ("--tp 2", "-tp")],
)
def test_a_misspelt_flag_is_only_a_warning(audit, typed, meant):
    plain, report = audit("vllm serve qwen"), audit(f"vllm serve qwen {typed}")
    (warning,) = report["warnings"]
    assert f"Did you mean {meant}?" in warning
    assert (report["verdict"], report["unchecked"]) == (plain["verdict"], plain["unchecked"])


@pytest.mark.parametrize(
    ("release", "mode"), [("0.10.2", "eager mode"), ("0.12.0", "piecewise graphs")]
)
def test_the_short_level_is_read_as_the_release_reads_it(audit, release, mode):
    assert audit("vllm serve qwen -O1", release)["understood"]["mode"] == mode


ALIASES = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n}: &a{n} {{<<: [{', '.join([f'*a{n - 1}'] * 9)}]}}\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("changes", "flags", "says"),
    [
        ({}, ["--config", "~no-such-user/x.yaml"], "no home folder"),
        ({}, ["--config", "aliases.yaml"], "aliases"),
        ({}, ["--config", "itself.yaml"], "aliases"),
        ({"num_experts": float("nan")}, [], "nan for num_experts"),
        ({"num_experts": 10**9}, [], "1000000000 for num_experts"),
        ({"num_hidden_layers": float("inf")}, [], "inf for num_hidden_layers"),
        ({"mlp_only_layers": 1}, [], "no list for mlp_only_layers"),
        ({}, ["-tp", "0.0001k"], "less than 1"),
    ],
)
def test_what_no_launch_can_have_is_one_line(cli, paths, tmp_path, changes, flags, says):
    write(tmp_path / "model", {**QWEN, **changes})
    (tmp_path / "aliases.yaml").write_text(ALIASES)
    (tmp_path / "itself.yaml").write_text("dtype: &a [*a]")
    flags = [tmp_path / word if Path(word).exists() else word for word in flags]
    result = cli("audit", *paths("0.12.0"), "--soc=a2", "vllm", "serve", tmp_path / "model", *flags)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert says in result.stderr


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
@pytest.mark.parametrize("command", ["audit --soc a2 vllm serve x", "matrix --json"])
def test_an_output_that_cannot_be_written_is_one_line(redirection, command):
    line = f"{sys.executable} -m vllm_ascend_patches {command} {redirection}"
    environment = {**os.environ, "PYTHONUNBUFFERED": ""}
    result = subprocess.run(
        line, shell=True, cwd=REPO, env=environment, stderr=subprocess.PIPE, timeout=60, check=False
    )
    assert (result.returncode, result.stderr.count(b"\n")) == (2, 1)


@pytest.mark.parametrize(
    ("variable", "verdict"),
    [("", "covered"), ("DYNAMIC_EPLB=true", "covered"), ("DYNAMIC_EPLB=false", "exposed")],
)
def test_eplb_starts_unless_its_variable_is_off(audit, variable, verdict):
    write(Path("model"), QWEN)
    command = f"{variable} vllm serve model -tp 2 -ep --additional-config.dynamic_eplb true"
    assert audit(command, "0.12.0")["verdict"] == verdict


@pytest.mark.parametrize(("release", "ignored"), [("0.10.2", "MLAPO"), ("0.12.0", "scheduler")])
def test_a_switch_of_another_release_gets_a_warning(audit, release, ignored):
    write(Path("model"), QWEN)
    flag = "--additional-config.ascend_scheduler_config.enabled true"
    (warning,) = audit(f"VLLM_ASCEND_ENABLE_MLAPO=1 vllm serve model {flag}", release)["warnings"]
    assert ignored in warning


def test_a_second_stream_stays_unchecked(audit):
    write(Path("model"), DEEPSEEK)
    flag = "--additional-config.multistream_overlap_shared_expert true"
    report = audit(f"vllm serve model {flag}", "0.12.0")
    assert any("cannot show a race" in each for each in report["unchecked"])


def test_the_second_fused_operator_is_not_taken_for_the_first(audit):
    command = "VLLM_ASCEND_ENABLE_FUSED_MC2={} vllm serve deepseek -tp 4 -ep"  # ran with 1 alone
    first, second = (str(audit(command.format(n), "0.13.0")["unchecked"]) for n in (1, 2))
    assert ("FUSED_MC2=2" in first, "FUSED_MC2=2" in second) == (False, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("drafts", "sizes", "is_refused"), [(1, None, False), (2, None, True), (2, [1, 3, 6], False)]
)
def test_graphs_that_split_a_request_are_refused_on_0_11(audit, drafts, sizes, is_refused):
    speculation = json.dumps({"method": "ngram", "num_speculative_tokens": drafts})
    graphs = json.dumps({"cudagraph_mode": "FULL_DECODE_ONLY", "cudagraph_capture_sizes": sizes})
    flags = f"--speculative-config '{speculation}' --compilation-config '{graphs}'"
    report = audit(f"vllm serve qwen {flags}", "0.11.0")
    assert ("graph-sizes-with-drafts" in report["met"]) is is_refused
