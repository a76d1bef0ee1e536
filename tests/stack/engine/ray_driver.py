"""Starts a local Ray that knows no selection, and two launches on it. See test_fleet.py."""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

SET_INTERFACE_FLAGS, UP = 0x8914, 0x1


def main(home):
    if [name for _, name in socket.if_nameindex() if not name.startswith(("tunl", "sit"))] != [
        "lo"
    ]:
        sys.exit("Run this only in a network namespace that has nothing but loopback.")
    with socket.socket() as control:
        fcntl.ioctl(control, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    # Without this file Ray asks cloud metadata services, even with its statistics off.
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    os.environ.update(
        HOME=home,
        RAY_ADDRESS="127.0.0.1:6379",
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        RAY_USAGE_STATS_ENABLED="0",
    )
    start = [Path(sys.executable).with_name("ray"), "start", "--head", "--include-dashboard=false"]
    start += ["--node-ip-address=127.0.0.1", '--resources={"NPU": 2}', f"--temp-dir={home}/ray"]
    subprocess.run([*start, "--object-store-memory=500000000"], check=True, timeout=120)

    from vllm_ascend_patches.lab.experiment import tiny
    from vllm_ascend_patches.lab.runner import run

    experiment = tiny(
        "qwen2_moe",
        soc="a3",
        tp=2,
        expert_parallel=True,
        options={"distributed-executor-backend": "ray"},
    )
    results = {}
    for selection in ("none", "shared-expert-tp-sum"):
        outcome = run(experiment, selection)
        print(outcome.log)
        results[selection] = [outcome.verdict, [worker["status"] for worker in outcome.workers]]
    print(json.dumps(results))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        main(folder)
