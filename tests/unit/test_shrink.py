"""What a rehearsal makes of a launch before it starts anything."""

import json
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

from model_folders import write
from vllm_ascend_patches.audit.known_faults import load_known_faults
from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.lab.eplb import shuffled_map
from vllm_ascend_patches.lab.published import DEEPSEEK, GLM, QWEN, description
from vllm_ascend_patches.lab.rehearsal.driver import prepare
from vllm_ascend_patches.launch.command import in_words
from vllm_ascend_patches.launch.flags import as_words, parse
from vllm_ascend_patches.launch.offers import read_offers
from vllm_ascend_patches.launch.triggers import match, read_trigger

pytestmark = pytest.mark.usefixtures("models")


@pytest.fixture
def prepared(site):
    plan = site().plan()

    def make(command, soc="a3", release="0.10.2rc1"):
        (server,) = in_words(shlex.split(command), {})
        launch = parse(server, soc, read_offers(release).flags)
        return prepare(replace(launch, release=release), plan, {})

    make.catalog = plan.catalog
    return make


def test_all_that_chooses_a_path_is_kept_and_all_else_is_listed(prepared):
    result = prepared("vllm serve deepseek -dp 2 -tp 8 -ep --max-model-len 32768")
    small = result.experiment.launch
    changed = {key for key, value in DEEPSEEK.items() if small.config[key] != value}
    listed = {line.split()[0] for line in result.differences.changed}
    assert changed - listed == {"num_hidden_layers"}
    assert "61 layers -> 3" in result.differences.changed
    assert not changed & {"n_routed_experts", "n_group", "topk_group", "num_experts_per_tok"}
    assert not changed & {"kv_lora_rank", "qk_rope_head_dim", "rope_scaling", "torch_dtype"}
    assert small.layout == result.real.layout


@pytest.mark.parametrize(
    ("release", "flags", "kernels"),
    [
        ("0.13.0", "", ["a fused"]),
        ("0.13.0", "--enforce-eager --speculative-config.method ngram", ["draft sampling"]),
        ("0.13.0", "--dtype float16", []),
        ("0.12.0rc1", "--speculative-config.method ngram", []),
    ],
)
def test_without_tritons_interpreter_its_kernels_are_unchecked(prepared, release, flags, kernels):
    unchecked = prepared(f"vllm serve qwen {flags}", release=release).differences.unchecked
    assert [" ".join(each.split()[:2]) for each in unchecked if "Triton" in each] == kernels


def test_mlapo_keeps_the_width_that_its_kernel_has_built_in(prepared):
    def rank(command):
        return prepared(command, release="0.12.0rc1").experiment.launch.config["q_lora_rank"]

    assert rank("VLLM_ASCEND_ENABLE_MLAPO=1 vllm serve deepseek") == 1536
    assert rank("vllm serve deepseek") < 1536


def test_flashcomm1_keeps_a_graph_that_the_tp_size_divides(prepared):
    command = "VLLM_ASCEND_ENABLE_FLASHCOMM1=1 vllm serve qwen -tp 16 -ep --max-num-seqs 20"
    small = prepared(command, release="0.12.0rc1").experiment.launch
    assert small.settings("compilation-config")["cudagraph_capture_sizes"] == [1, 4, 24, 32, 40]


@pytest.mark.parametrize("model", ["glm", "qwen", "deepseek"])
def test_a_shrunk_launch_triggers_what_the_real_one_does(prepared, model):
    triggers = {name: read_trigger(each.trigger) for name, each in prepared.catalog.patches.items()}
    triggers.update({fault.id: fault.trigger for fault in load_known_faults()})
    del triggers["routing-bias-rounded"]  # without weights, the real launch leaves it open
    del triggers["top-p-ignores-top-k"]  # before 0.13, a small vocabulary hides it

    def met(launch):
        return {name for name, trigger in triggers.items() if match(trigger, launch)}

    layouts = ["", "-tp 4", "-dp 5", "-dp 3 -ep", "-dp 32 -ep", "-dp 4 -tp 16 -ep", "-tp 16 -pp 2"]
    for release in prepared.catalog.releases:
        for layout in layouts:
            for soc, batch in [("a2", 8192), ("a3", 256)]:
                flags = f"{layout} --max-num-batched-tokens {batch} --max-num-seqs 4"
                result = prepared(f"vllm serve {model} {flags}", soc, release)
                assert met(result.experiment.launch) == met(result.real), (release, flags)


@pytest.mark.parametrize(
    ("flags", "layout"),
    [
        ("-dp 4 -tp 8 -ep", "DP2 x TP8, expert parallel"),
        ("-dp 64 -ep", "DP16 x TP1, expert parallel"),
        ("-dp 8 -tp 4", "DP2 x TP4"),
    ],
)
def test_many_ranks_are_shrunk(prepared, flags, layout):
    result = prepared(f"vllm serve deepseek {flags}")
    assert result.experiment.launch.layout == layout
    assert f"{result.real.layout} -> {layout}" in result.differences.changed


def test_ranks_stay_over_sixteen_where_upstream_asks(prepared):
    write(Path("fused"), {**DEEPSEEK, "quantize": "w8a8_dynamic"}, description(DEEPSEEK))
    command = "vllm serve fused -q ascend -dp 8 -tp 8 -ep"
    assert prepared(command, "a3", "0.12.0rc1").experiment.launch.devices == 32
    assert prepared(command, "a2", "0.12.0rc1").experiment.launch.devices == 16
    (obstacle,) = prepared("vllm serve deepseek -dp 256 -ep").obstacles
    assert "256 ranks" in obstacle


def test_each_format_of_layer_is_kept(prepared):
    write(Path("mixed"), GLM, description(GLM, float_layers=[91]))
    result = prepared("vllm serve mixed -q ascend")
    assert result.experiment.launch.weights == result.real.weights
    assert result.experiment.launch.weights.expert_kinds == {"FLOAT", "W8A8_DYNAMIC"}


def test_a_size_of_heads_that_follows_from_the_hidden_size_is_kept(prepared):
    write(Path("derived"), {**QWEN, "head_dim": None, "hidden_size": 4096})
    small = prepared("vllm serve derived").experiment.launch
    assert (small.head_size, small.heads < 32) == (128, True)


def test_no_address_or_path_of_the_command_is_left(prepared):
    Path("theirs.json").write_bytes(shuffled_map(4, 4, 48, 128))
    extra = {"expert_map_path": "theirs.json", "expert_map_record_path": "/theirs/out.json"}
    result = prepared(
        "HCCL_IF_IP=192.0.2.1 VLLM_TORCH_PROFILER_DIR=/theirs VLLM_DP_SIZE=4 KEPT=1 vllm serve "
        "qwen -ep --host 192.0.2.1 -dpa 192.0.2.1 -dpl 2 --headless --download-d /theirs --seed 7 "
        "--otlp-traces-endpoint http://192.0.2.1 --middleware theirs.code -O.cache_dir /theirs "
        f"--tool-parser-plugin /theirs/p.py --additional-config '{json.dumps(extra)}'"
    )
    small = result.experiment.launch
    words = " ".join(as_words(small.options))
    assert ("theirs" in words, "192.0.2.1" in words, "--seed 7" in words) == (False, False, True)
    assert (small.variables, small.dp) == ({"KEPT": "1"}, 4)
    told = " ".join([*result.differences.changed, *result.differences.unchecked])
    for name in set(result.real.options) - set(small.options) | {"HCCL_IF_IP", "cache_dir"}:
        assert name in told
    assert json.loads(result.experiment.files["map.json"])["moe_layer_count"] == small.layers


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (
            "--kv-transfer-config.kv_connector MooncakeConnectorV1 "
            "--kv-transfer-config.kv_role kv_consumer "
            "--kv-transfer-config.kv_connector_module_path my.own",
            "KV transfer (MooncakeConnectorV1)",
        ),
        ("--speculative-config.method eagle3", "speculative decoding (eagle3)"),
        ("--kv-transfer-config.kv_connector Mooncake", "KV transfer (Mooncake)"),
        ("--distributed-executor-backend ray", "--distributed-executor-backend ray"),
    ],
)
def test_what_cannot_be_run_is_named(prepared, flags, named):
    result = prepared(f"vllm serve deepseek {flags}")
    assert (result.experiment, result.obstacles) == (None, (named,))


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("qwen --enforce-egaer", "Did you mean --enforce-eager"),
        ("absent", "absent on disk"),
        ("dense", "num_hidden_layers"),
        ("qwen -q ascend", "quant_model_description.json"),
        ("qwen --additional-config.expert_map_path absent.json", "does not exist"),
    ],
)
def test_bad_input_is_an_error(prepared, command, says):
    with pytest.raises(InputError, match=says):
        prepared(f"vllm serve {command}")


def test_an_mtp_layer_keeps_its_format_and_no_draft_model_is_read(prepared):
    write(Path("w8a8"), DEEPSEEK, description(DEEPSEEK, float_layers=[61]))
    drafts = "--speculative-config.method mtp --speculative-config.model /models/theirs"
    small = prepared(f"vllm serve w8a8 -q ascend {drafts}").experiment.launch
    assert (small.layers, small.runs_mtp_layer, small.weights.has_float_mtp) == (3, True, True)
    assert small.settings("speculative-config") == {"method": "mtp"}
    assert small.weights.expert_kinds == {"W8A8_DYNAMIC"}
