"""Prefill and decode apart: a second server for an experiment, and addresses for both."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from vllm_ascend_patches.lab.experiment import BLOCK, Experiment, Request
from vllm_ascend_patches.lab.traffic.client import HOST
from vllm_ascend_patches.launch import transfer
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.runtime.hooks import Function
from vllm_ascend_patches.variables import VARIABLE

HANGS_UP = Request(150, 4, hangs_up_after=0)  # while its KV cache is on its way
# The first prompts of all waves start alike, so the prefix cache has a part of the later ones.
_WAVES = [
    [Request(11, 6)],  # the other DP ranks idle
    [Request(2 * BLOCK, 9), Request(5, 7), Request(1, 4), Request(BLOCK, 5)],
    [Request(2 * BLOCK + 30, 6), Request(22, 14)],
    [HANGS_UP],
    [Request(2 * BLOCK, 3), Request(2 * BLOCK + 9, 3)],
]
_FIRST_KV_PORT = 10  # within a server's run of ports


def apart(
    experiment: Experiment, side: str, peer: tuple[int, int], connector: str = transfer.MOONCAKE
) -> Experiment:
    """The experiment's launch becomes that side. `peer` has the other's DP and TP sizes."""
    in_chunks = experiment.launch.number("max-num-batched-tokens") < BLOCK
    role, other = ("kv_producer", "decode") if side == "prefill" else ("kv_consumer", "prefill")
    launch = transfer.with_settings(experiment.launch, kv_connector=connector, kv_role=role)
    launch = transfer.with_declared_sizes(launch, side, transfer.own_sizes(launch))
    launch = transfer.with_declared_sizes(launch, other, {"dp_size": peer[0], "tp_size": peer[1]})
    # The cache is so small that a later wave waits for ever if blocks are never freed.
    sizes = {"max-model-len": 3 * BLOCK, "num-gpu-blocks-override": 13}
    both = []
    for each in (launch, transfer.other_side(launch)):
        step = BLOCK + 8 if in_chunks and transfer.side(each) == "prefill" else 3 * BLOCK
        both.append(
            replace(each, options={**each.options, **sizes, "max-num-batched-tokens": step})
        )
    return replace(
        experiment, launch=both[0], peer=both[1], requests=_WAVES, served=True, answer_within=45
    )


def with_an_unpatched_peer(pair: Experiment) -> Experiment:
    assert pair.peer
    return replace(pair, peer=replace(pair.peer, variables={VARIABLE: "none"}))


def with_addresses(launch: Launch, first_port: int, rank_table: Path) -> Launch:
    kv_port = first_port + _FIRST_KV_PORT
    launch = transfer.with_settings(launch, kv_port=kv_port)
    variables = {
        "VLLM_ASCEND_LLMDD_RPC_IP": HOST,
        "VLLM_ASCEND_LLMDD_RPC_PORT": str(kv_port),
        "VLLM_LLMDD_RPC_PORT": str(kv_port),  # its name on 0.10.0
        "DISAGGREGATED_PREFILL_RANK_TABLE_PATH": str(rank_table),
    }
    # From 0.18.0 on each DP rank would get an API server, which takes a minute to start.
    options = {"api-server-count": 1, **launch.options, "port": first_port}
    return replace(launch, options=options, variables={**launch.variables, **variables})


def write_rank_table(file: Path, *launches: Launch) -> None:
    """For LLMDataDist. A device's address is only a name here, and no other run has that name."""
    table: dict[str, list[dict[str, str]]] = {}
    for launch in launches:
        first = launch.number("port")
        table[f"{transfer.side(launch)}_device_list"] = [
            {
                "server_id": HOST,
                "device_id": str(device),
                "device_ip": f"device-{first + device}",
                "cluster_id": str(first + device),
            }
            for device in range(launch.devices)
        ]
    file.write_text(json.dumps(table))


def fail_transfers(failures: Iterator[bool]) -> None:
    """For a plugin. Each read of Mooncake's takes the next of these."""
    from vllm_ascend_patches.emulator.mooncake import TransferEngine
    from vllm_ascend_patches.lab.probes import watching

    @watching(TransferEngine, "batch_transfer_sync_read")
    def read(original: Function, *args: Any) -> Any:
        return -1 if next(failures) else original(*args)
