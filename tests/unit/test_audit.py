"""`audit` on the published source of each release."""

import json
import struct
from dataclasses import replace

import pytest

from vllm_ascend_patches.audit.known_faults import load_known_faults
from vllm_ascend_patches.lab.eplb import shuffled_map
from vllm_ascend_patches.lab.published import GLM
from vllm_ascend_patches.launch.command import Command
from vllm_ascend_patches.launch.flags import parse
from vllm_ascend_patches.launch.triggers import match, read_trigger
from vllm_ascend_patches.plan.catalog import Catalog

CATALOG = Catalog()
SUM = "shared-expert-tp-sum"
slow = pytest.mark.slow
pytestmark = pytest.mark.usefixtures("models")


def test_every_trigger_can_be_read_and_every_id_is_taken_once():
    assert all(read_trigger(each.trigger) for each in CATALOG.patches.values())
    assert not {each.id for each in load_known_faults()} & set(CATALOG.patches)


def test_a_trigger_holds_on_a_release_that_came_after_it():
    launch = parse(Command(["qwen", "--enable-sleep-mode"], {}), "a3", ())
    (fault,) = [each for each in load_known_faults() if each.id == "deep-sleep-expert-layout"]
    holds = [bool(match(fault.trigger, replace(launch, release=r))) for r in ("0.10.2", "0.99.0")]
    assert holds == [False, True]


@pytest.mark.parametrize(
    "command",
    [
        "vllm serve glm --tensor-parallel-size 16 --enable-expert-parallel",
        f"vllm serve glm -tp 16 -ep --hf-overrides '{json.dumps({'key': 'x' * 300})}'",
        "vllm serve glm -tp=16 --enable_expert_parallel",
        "vllm serve glm --tensor_parallel_size=16 -ep --port 8000 --trust-remote-code --new x y",
        "vllm serve --host 127.0.0.1 --tensor-parallel 16 glm --enable-expert-parallel",
        "vllm serve glm -tp 1 --no-enable-expert-parallel -tp 16 --enable-expert-parallel",
        "vllm serve glm \u2013tensor-parallel-size 16 --enable-expert-parallel",
        "nohup env A=1 /opt/bin/vllm serve --model=glm -tp 16 --enable-expert-parallel",
        "python3 -u -m vllm.entrypoints.openai.api_server --model glm -tp 16 -ep --seed 1",
    ],
)
def test_commands_as_people_write_them(audit, command):
    report = audit(command)
    assert (report["verdict"], report["met"]) == ("covered", {SUM: "covered"})


def test_a_whole_command_in_one_word(audit):
    pasted = "vllm serve glm \\\r\n  -tp 16 \\\n  --enable-expert-parallel"
    assert SUM in audit(pasted, split=lambda text: [text])["met"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_file_yields_to_the_command(audit, tmp_path, encoding):
    text = "model: glm\ntensor_parallel_size: 16\nenable-expert-parallel: true\nport: 1\n"
    (tmp_path / "serve.yaml").write_text(text, encoding, newline="\r\n")
    (tmp_path / "glm/config.json").write_text(json.dumps(GLM), encoding)
    assert SUM in audit("vllm serve --config serve.yaml")["met"]
    assert SUM not in audit("vllm serve -tp 1 --config serve.yaml")["met"]


@pytest.mark.parametrize(
    ("release", "soc", "command", "expected"),
    [
        ("0.10.2", "a2", "glm -dp 2 -tp 8 --enable-expert-parallel", SUM),
        pytest.param("0.10.1.1", "a2", "glm -tp 16 -ep", "routed-output-summed-twice", marks=slow),
        ("0.9.2", "a2", "qwen --data-parallel-size 2", "dp-token-exchange"),
        pytest.param(
            "0.10.1.1", "a2", "qwen -dp 2 --enforce-eager", "dp-eager-metadata-sync", marks=slow
        ),
        ("0.12.0", "a2", "qwen -dp 2 --max-num-seqs 4", "qwen3-dp-graph-sizes"),
        ("0.9.2", "a2", "deepseek --dtype half -O0", "deepseek-fp16-scale"),
        (
            "0.12.0",
            "a2",
            "qwen -tp 2 -ep --additional-config.dynamic_eplb true",
            "eplb-unquantized",
        ),
        ("0.10.2", "a2", "dense -pp 2", "pipeline-empty-step"),
    ],
)
def test_a_fault_is_covered_unless_its_patch_is_left_out(audit, release, soc, command, expected):
    assert audit(f"vllm serve {command}", release, soc)["met"][expected] == "covered"
    report = audit(f"VLLM_ASCEND_PATCHES=-{expected} vllm serve {command}", release, soc)
    assert (report["verdict"], report["met"][expected]) == ("exposed", "uncovered")


@pytest.mark.parametrize("command", ["qwen -tp 4", "dense -dp 2"])
def test_a_sound_launch_is_fine(audit, command):
    report = audit(f"vllm serve {command}", "0.9.2")
    assert (report["verdict"], [f for f in report["faults"] if not f["requests"]]) == ("fine", [])


@pytest.mark.parametrize(
    ("command", "needs"),
    [
        ("zai-org/GLM-4.5", "zai-org/GLM-4.5 on disk"),
        ("glm -tp $TP", "--tensor-parallel-size"),
        ("glm -tp 0", "--tensor-parallel-size"),
        ("glm -dp", "a value after -dp"),
        ("glm --additional-config {broken", "valid JSON in --additional-config"),
        ("glm --additional-config [1]", "a JSON object"),
        ("glm --config absent.yaml", "absent.yaml"),
        ("glm --quantization ascend", "quant_model_description.json"),
        ("--port 8000", "the model"),
    ],
)
def test_what_cannot_be_read_is_unknown(audit, command, needs):
    report = audit(f"vllm serve {command}")
    assert report["verdict"] == "unknown"
    assert needs in " ".join(report["needs"])


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"model_type": "x", "num_experts": "many"}'])
def test_a_bad_config_json_is_unknown(audit, tmp_path, text):
    (tmp_path / "glm/config.json").write_text(text)
    assert audit("vllm serve glm")["verdict"] == "unknown"


def test_a_downloaded_model_is_found_by_its_name(audit, tmp_path):
    repository = tmp_path / "cache/huggingface/hub/models--org--glm"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs/main").write_text("abc")
    (repository / "snapshots").mkdir()
    (tmp_path / "glm").rename(repository / "snapshots/abc")
    assert SUM in audit("vllm serve org/glm -tp 2 -ep")["met"]


@pytest.mark.parametrize(
    ("command", "fault"),
    [
        ("VLLM_USE_V1=0 vllm serve glm -tp 2 -ep", "v0-engine-not-covered"),
        (
            "vllm serve glm -tp 2 -ep "
            """--additional_config='{"torchair_graph_config":{"enabled":true}}'""",
            "torchair-not-covered",
        ),
    ],
)
def test_no_patch_covers_another_engine(audit, command, fault):
    met = audit(command)["met"]
    assert met.keys() >= {SUM, fault}
    assert set(met.values()) == {"uncovered"}


def test_a_fault_without_a_patch_comes_with_its_workaround(audit):
    report = audit("""vllm serve qwen -dp 2 --speculative-config '{"method": "eagle"}'""", "0.12.0")
    (fault,) = [each for each in report["faults"] if not each["requests"]]
    assert (report["verdict"], fault["covered"]) == ("exposed", False)
    assert "--speculative-config" in fault["remedy"]


def test_a_refusal_is_a_finding(audit):
    met = audit("vllm serve qwen -dp 5")["met"]
    assert met == {"unsupported-model": "refused", "idle-rank-skips-graph": "covered"}


@pytest.mark.parametrize(("value", "is_met"), [(0.3, False), (-9.0, True)])
@pytest.mark.parametrize("dtype", ["F32", "F16", "BF16"])
def test_the_routing_bias_is_read_from_the_weights(audit, tmp_path, value, is_met, dtype):
    data = struct.pack("<e" if dtype == "F16" else "<f", value)[2 * (dtype == "BF16") :]
    tensor = {"dtype": dtype, "shape": [1], "data_offsets": [0, len(data)]}
    header = json.dumps({"gate.e_score_correction_bias": tensor}).encode()
    (tmp_path / "glm/model.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + data)
    faults = audit("vllm serve glm", "0.12.0")["faults"]
    assert [each["certain"] for each in faults if not each["requests"]] == [True] * is_met
    # With an index, only the files that it names for a bias are opened.
    homes = {
        "gate.weight": "other.safetensors",
        "gate.e_score_correction_bias": "model.safetensors",
    }
    (tmp_path / "glm/other.safetensors").write_bytes(b"")
    (tmp_path / "glm/model.safetensors.index.json").write_text(json.dumps({"weight_map": homes}))
    assert audit("vllm serve glm", "0.12.0")["faults"] == faults


@pytest.mark.parametrize(
    ("data", "says"),
    [
        (shuffled_map(4, 4, 48, 128), None),
        (shuffled_map(2, 4, 48, 128), "the expert-parallel size is 4"),
        (shuffled_map(4, 4, 47, 128), "lists 47 layers, but the model has 48"),
        (shuffled_map(4, 4, 48, 64), "in layer 0"),
        (b"{", "not valid JSON"),
    ],
    ids=["good", "ranks", "layers", "experts", "syntax"],
)
@pytest.mark.parametrize(("release", "group"), [("0.12.0", ""), ("0.13.0", ".eplb_config")])
def test_an_expert_map_is_held_against_the_model_and_the_layout(
    audit, tmp_path, data, says, release, group
):
    (tmp_path / "map.json").write_bytes(data)
    extra = f"--additional-config{group}.expert_map_path map.json"
    report = audit(f"vllm serve qwen -tp 4 -ep {extra}", release)
    problems = [each["summary"] for each in report["faults"] if each["id"] == "expert-map"]
    assert [says in each for each in problems] == [True] * bool(says)
    assert report["verdict"] == ("exposed" if says else "covered")


def test_the_text_report_imports_no_torch(cli, paths, tmp_path):
    command = ["vllm", "serve", tmp_path / "glm", "-tp", "2", "-ep"]
    result = cli("audit", *paths("0.10.2"), "--soc=A3", *command, python_flags=["-X", "importtime"])
    assert f"{SUM} (wrong-output): covered" in result.stdout
    assert not {"torch", "vllm"} & {line.split()[-1] for line in result.stderr.splitlines()}


def test_without_a_stack_or_a_server_command(cli):
    result = cli("audit", "--soc=a2", "--", "vllm", "serve", "glm")
    assert (result.returncode, "--path" in result.stdout) == (1, True)
    result = cli("audit", "--soc=a2", "--", "python", "train.py")
    assert (result.returncode, "vllm serve" in result.stderr) == (2, True)
