"""The sweep's cases in the modes that production runs. The models are shaped as published,
but for the number of experts.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Callable

import yaml

from vllm_ascend_patches.lab import eplb
from vllm_ascend_patches.lab.apart import apart
from vllm_ascend_patches.lab.experiment import BLOCK, Experiment, Request, with_torchair
from vllm_ascend_patches.lab.probes import LOAD_ADAPTER
from vllm_ascend_patches.lab.published import CONFIGS, as_published
from vllm_ascend_patches.lab.sweep.layouts import in_layout
from vllm_ascend_patches.launch.model import EXPERT_COUNT
from vllm_ascend_patches.launch.transfer import DATADIST, LAYERWISE, MOONCAKE
from vllm_ascend_patches.plan.matrix import in_range

Change = Callable[[Experiment], Experiment]
_FILE = Path(__file__).with_suffix(".yaml")


def _flag(name: str, value: Any = True) -> Change:
    return lambda experiment: experiment.but(options={name: value})


def _setting(flag: str, **settings: Any) -> Change:
    return lambda each: each.but(options={flag: {**each.launch.settings(flag), **settings}})


def _extra(**settings: Any) -> Change:
    return _setting("additional-config", **settings)


def _variable(name: str, value: str = "1") -> Change:
    return lambda experiment: experiment.but(variables={name: value})


def _drafts(count: int, **settings: Any) -> Change:
    return _setting("speculative-config", num_speculative_tokens=count, **settings)


def _torchair(**settings: Any) -> Change:
    def change(experiment: Experiment) -> Experiment:
        earlier = experiment.launch.settings("additional-config", "torchair_graph_config")
        return with_torchair(experiment, **earlier, **settings)

    return change


def _with_long_prompt(experiment: Experiment) -> Experiment:
    """It is beyond MC2's capacity, and comes when the other DP ranks have gone idle."""
    first, *others = experiment.requests
    requests = [[*first, Request(9, 2), Request(530, 3)], *others]
    return experiment.but(requests=requests)


def _with_one_graph(experiment: Experiment) -> Experiment:
    """As in upstream's tutorial: each step is padded to twelve requests with a draft."""
    larger = experiment.but(options={"max-num-seqs": 12})
    return _setting("compilation-config", cudagraph_capture_sizes=[24])(larger)


def _with_edges(experiment: Experiment) -> Experiment:
    """Prompts as short as a decode, at the end of a block, and at the end of the context."""
    first, *others = experiment.requests
    edges = [Request(2, 6), Request(BLOCK, 5), Request(2 * BLOCK - 9, 9), Request(BLOCK - 5, 10)]
    requests = [[*edges, first[0]], *others]
    return experiment.but(requests=requests, options={"max-model-len": 2 * BLOCK})


def _with_requests(*requests: Request, **options: Any) -> Change:
    """In place of the first rank's."""
    flags = {name.replace("_", "-"): value for name, value in options.items()}
    return lambda each: each.but(requests=[requests, *each.requests[1:]], options=flags)


def _with_adapter(experiment: Experiment) -> Experiment:
    """Every other request names it. It changes all that the model's LoRA takes."""
    targets = r"(mlp|shared_experts?)\.(gate|up|down)_proj"
    if experiment.launch.model != "deepseek_v3":
        targets += "|self_attn" + "|embed_tokens|lm_head" * (experiment.launch.model == "mixtral")
    requests = [
        [each if n % 2 else each.asking(model=targets) for n, each in enumerate(rank)]
        for rank in experiment.requests
    ]
    return experiment.but(requests=requests, options={"enable-lora": True, "max-loras": 2})


def _with_adapter_of_experts(experiment: Experiment) -> Experiment:
    requests = [[Request(5, 4).asking(model=r"\.experts\.")]]
    return experiment.but(requests=requests, options={"enable-lora": True}, probe=LOAD_ADAPTER)


def _with_map(experiment: Experiment) -> Experiment:
    launch = experiment.launch
    layers = launch.moe_layers + launch.runs_mtp_layer
    shuffled = eplb.shuffled_map(launch.ep, layers=layers, experts=launch.experts)
    return eplb.with_map(experiment, shuffled)


WORDS: dict[str, Change] = {
    "mtp": _drafts(1, method="deepseek_mtp"),  # the name that every release knows
    "named-mtp": _drafts(1, method="mtp"),
    "ngram": _drafts(1, method="ngram", prompt_lookup_min=1, prompt_lookup_max=3),
    "2-drafts": _drafts(2),
    "3-drafts": _drafts(3),
    "unpadded-drafter": _setting("speculative-config", disable_padded_drafter_batch=True),
    "eager-drafter": _setting("speculative-config", enforce_eager=True),
    "paged-attention": _extra(pa_shape_list=[1, 2, 4]),
    "full-decode": _setting("compilation-config", cudagraph_mode="FULL_DECODE_ONLY"),
    "full": _setting("compilation-config", cudagraph_mode="FULL"),
    # Five are padded beyond --max-num-seqs. Others end with their prefill, or start late.
    "uneven": _with_requests(
        *(Request(*each) for each in [(5, 3), (1, 9), (7, 5), (3, 8), (9, 7), (4, 1), (6, 1)]),
        max_num_seqs=6,
    ),
    # The second finds a block in the prefix cache. The third needs another, so one is preempted.
    "crowded": _with_requests(
        *(Request(BLOCK + 2, 9, story=0), Request(BLOCK + 7, 11, story=0)),
        *(Request(BLOCK - 3, 7), Request(1, 9)),
        num_gpu_blocks_override=6,
    ),
    "brief": _with_requests(Request(5, 3), Request(2, 2)),  # where a Triton kernel is slow
    "torchair": _torchair(),
    "cached-graph": _torchair(use_cached_graph=True),
    "recompute-scheduler": _extra(recompute_scheduler_enable=True),
    "dynamic-batch": _extra(SLO_limits_for_dynamic_batch=100),
    "static-kernel": _extra(ascend_compilation_config={"enable_static_kernel": True}),
    "unfused": _extra(ascend_fusion_config={"fusion_ops_gmmswigluquant": False}),
    "lora": _with_adapter,
    "lora-of-experts": _with_adapter_of_experts,
    "async": _flag("async-scheduling"),
    "long-prompt": _with_long_prompt,
    "one-graph": _with_one_graph,
    "edges": _with_edges,
    "chunks": _flag("max-num-batched-tokens", 16),
    "block-16": _flag("block-size", 16),
    "weight-filter": _flag("enable-ep-weight-filter"),
    "rebalancing": eplb.rebalancing,
    "expert-map": _with_map,
    "ascend-scheduler": _extra(ascend_scheduler_config={"enabled": True}),
    "chunked-mla": _extra(chunked_prefill_for_mla=True),
    "nz-layout": _extra(enable_weight_nz_layout=True),
    "recording": lambda each: eplb.recording(each, "recorded.json", dynamic_eplb=True),
    "16-redundant": _extra(init_redundancy_expert=16),
    "aiv": _variable("HCCL_OP_EXPANSION_MODE", "AIV"),
    "flashcomm1": _variable("VLLM_ASCEND_ENABLE_FLASHCOMM1"),
    "shared-expert-dp": _extra(enable_shared_expert_dp=True),
    "mlapo": _variable("VLLM_ASCEND_ENABLE_MLAPO"),
    "flashcomm": _variable("VLLM_ASCEND_ENABLE_FLASHCOMM"),  # its name before 0.12
    "dense-optimize": _variable("VLLM_ASCEND_ENABLE_DENSE_OPTIMIZE"),
    "balanced": _variable("VLLM_ASCEND_BALANCE_SCHEDULING"),
    "fused-switch": _variable("VLLM_ASCEND_ENABLE_FUSED_MC2"),  # from 0.13 on
    "fused-decode": _variable("VLLM_ASCEND_ENABLE_FUSED_MC2", "2"),
    "hierarchical": lambda each: each.but(
        variables={"HCCL_INTRA_PCIE_ENABLE": "1", "HCCL_INTRA_ROCE_ENABLE": "0"}
    ),
    "all-nz": _variable("VLLM_ASCEND_ENABLE_NZ", "2"),
    "profiled-chunks": _extra(profiling_chunk_config={"enabled": True}),
    "policy-2": _extra(eplb_policy_type=2),
    "policy-3": _extra(eplb_policy_type=3),
    "no-nz": _variable("VLLM_ASCEND_ENABLE_NZ", "0"),
    "second-stream": _extra(multistream_overlap_shared_expert=True),
    "lmhead-tp": _extra(lmhead_tensor_parallel_size=2),  # before 0.12
    "finegrained": _extra(
        finegrained_tp_config={
            f"{part}_tensor_parallel_size": 2 for part in ("embedding", "lmhead", "mlp")
        }
    ),
    "finegrained-lmhead": _extra(finegrained_tp_config={"lmhead_tensor_parallel_size": 2}),
}
# These choose the checkpoint.
_FLOAT_MTP, _FUSED, _ALL_EXPERTS = "float-mtp", "fused-mc2", "all-experts"
# The last word of a row may be, say, "decode-for-1x4-mooncake": the other side has DP1 x TP4.
_APART = re.compile(r"(prefill|decode)-for-(\d+)x(\d+)-(\w+)")
_CONNECTORS = {"mooncake": MOONCAKE, "layerwise": LAYERWISE, "datadist": DATADIST}
_EXPERTS = 32  # loading the published number would take most of a run's time


def rows(release: str, file: Path = _FILE) -> Iterator[str]:
    for topic in yaml.safe_load(file.read_bytes()).values():
        for releases, listed in topic.items():
            yield from listed if in_range(release, releases) else ()


@functools.cache
def in_mode(row: str) -> Experiment:
    """A row has a model, a layout as in layouts.py, and then words."""
    model, *layout = row.split()[:8]
    words, kind = row.split()[8:], layout.pop()
    dtype = "float16" if "float16" in kind.split("-") else "bfloat16"
    experiment = in_layout(model, " ".join([*layout, dtype]))
    # Three requests are padded to four, and end one by one. The other ranks go idle before that.
    requests = [[Request(5, 7), Request(10, 10), Request(22, 14)]]
    requests += [[Request(7 + rank, 3 + 2 * rank)] for rank in range(experiment.launch.dp - 1)]
    experiment = experiment.but(requests=requests, answer_within=100, options={"max-num-seqs": 4})
    config = {**CONFIGS[model], "torch_dtype": dtype}
    if "window" in words:  # one that the requests pass
        words.remove("window")
        config["sliding_window"] = 8
    if _ALL_EXPERTS not in words:
        config.update({name: _EXPERTS for name in EXPERT_COUNT if name in config})
    if _FUSED in words:
        config["quantize"] = "w8a8_dynamic"
    stored = {"w8a8": kind.startswith("w8a8"), "float_mtp": _FLOAT_MTP in words}
    experiment = as_published(experiment, config, **stored)
    for word in words:
        if word not in (_FLOAT_MTP, _FUSED, _ALL_EXPERTS) and not _APART.fullmatch(word):
            experiment = WORDS[word](experiment)
    if words and (found := _APART.fullmatch(words[-1])):
        side, dp, tp, connector = found.groups()
        experiment = apart(experiment, side, (int(dp), int(tp)), _CONNECTORS[connector])
    return as_published(experiment, config, **stored)  # a word may have added the MTP layer
