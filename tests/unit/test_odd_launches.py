"""Whatever a setting or a flag holds, `audit` and `rehearse` answer, or name what is wrong."""

import contextlib
from dataclasses import replace

import pytest

from vllm_ascend_patches.audit.report import audit
from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.lab.published import DEEPSEEK, QWEN
from vllm_ascend_patches.lab.rehearsal.driver import prepare
from vllm_ascend_patches.launch.command import Command
from vllm_ascend_patches.launch.flags import parse
from vllm_ascend_patches.launch.offers import read_offers
from vllm_ascend_patches.launch.shaped import Shaped

VALUES = [None, "x", ["x"], {"a": 1}, -1, 0, 0.5, float("nan"), 10**9, 10**400]
TEXTS = ["", "x", "0", "-1", "999999999", "[1]", '{"a": [1]}', "\0$(x)\0"]
FLAGS = [
    *("-tp", "-dp", "-pp", "-dcp", "-O", "-q", "--dtype", "--max-model-len", "--max-num-seqs"),
    *("--max-num-batched-tokens", "--rope-scaling", "--rope-theta", "--hf-overrides", "--seed"),
    *("--additional-config", "--speculative-config", "--kv-transfer-config", "--config"),
    *("-cc.cudagraph_capture_sizes", "--additional-config.expert_map_path"),
    *("--additional-config.init_redundancy_expert", "--additional-config.torchair_graph_config"),
]


@pytest.fixture
def verdicts(site):
    plan = site().plan()
    flags = read_offers(plan.release.name).flags

    def judge(config, words):
        with contextlib.suppress(InputError):
            launch = parse(Command(["m", "-dp=2", "-ep", *words], {}), "a3", flags)
            launch = replace(launch, release=plan.release.name, checkpoint=Shaped(config))
            verdict = audit(launch, plan).verdict
            prepare(launch, plan, {})
            return verdict
        return "error"

    return judge


@pytest.mark.parametrize("config", [DEEPSEEK, QWEN], ids=["deepseek", "qwen"])
def test_any_value_of_a_setting(verdicts, config):
    keys = [*config, "quantization_config", "layer_types", "moe_layer_end_index", "text_config"]
    seen = {verdicts({**config, key: value}, []) for key in keys for value in VALUES}
    assert "error" in seen
    assert seen - {"error"}


def test_any_value_of_a_flag(verdicts):
    seen = {verdicts(QWEN, [f"{flag}={text}"]) for flag in FLAGS for text in TEXTS}
    assert {"error", "fine"} <= seen
