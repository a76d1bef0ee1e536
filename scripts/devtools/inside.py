"""Count the launches that `audit --strict` passes, and what keeps the others outside.

FILE has one JSON object per line, with vllm_ascend, model, soc, variables and flags. MODELS is a
folder with a NAME.json for each model, which is its config.json. docs/development.md has more.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from devtools import stack, wheels
from vllm_ascend_patches.audit.report import Audit, audit
from vllm_ascend_patches.lab.eplb import shuffled_map
from vllm_ascend_patches.lab.published import CONFIGS
from vllm_ascend_patches.launch.checkpoint import Unknown
from vllm_ascend_patches.launch.command import Command
from vllm_ascend_patches.launch.flags import as_words, parse
from vllm_ascend_patches.launch.model import SOCS, Launch
from vllm_ascend_patches.launch.offers import read_offers
from vllm_ascend_patches.launch.weights import DYNAMIC, FLOAT, STATIC
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.installation import find_in
from vllm_ascend_patches.plan.planner import Plan, make_plan

# GLM-4.6 and 4.7 have the shape of 4.5, and a longer context.
_LATER_GLM, _LONGER = r"glm4[67](?!flash)", {"max_position_embeddings": 202752}
# Names under which the same config.json is served.
_ALIASES = {
    r"r1|dsv3|kimik2": "deepseekv3",
    "qwen3coder30b": "qwen330ba3b",
    "qwen3235b": "qwen3235ba22b",
    _LATER_GLM: "glm45",
}
_OURS = {  # where MODELS lacks it
    "qwen15moe": "qwen2_moe",
    "mixtral8x7b": "mixtral",
    "hunyuana13b": "hunyuan_v1_moe",
    "minimaxm2": "minimax_m2",
}
# No release is held to these yet: in a model's name, and in the flags. DeepSeek-V4 and GLM-5 have
# sparse attention, C8 is a quantized KV cache, and Kimi-K2-Thinking has 4-bit weights.
_EXCUSED_MODELS = re.compile(
    r"V3\.2|Next|Qwen3\.[5-9]|VL|Omni|w4a|fp8|mxfp|V4|GLM-?5|w8a8c8|K2-Thinking", re.I
)
_EXCUSED_FLAGS = re.compile(
    r'"ray"|eagle|context-parallel|multistream\w*": true|Store|limit-mm-per-prompt', re.I
)


@dataclass(frozen=True)
class _Published:
    """A checkpoint by its name. One with W8A8 or W4A8 in it is taken to be ModelSlim's."""

    name: str
    settings: Mapping[str, Any] | None
    is_quantized: bool

    def config(self) -> dict[str, Any]:
        if self.settings is None:
            raise Unknown(f"a config.json for {self.name}")
        return dict(self.settings)

    def has_description(self) -> bool:
        return self.is_quantized

    def description(self) -> dict[str, Any]:
        experts = "W4A8_DYNAMIC" if "w4a8" in self.name.lower() else DYNAMIC
        return {
            "model.layers.0.input_layernorm.bias": FLOAT,
            "model.layers.0.self_attn.o_proj.weight": STATIC,
            "model.layers.0.mlp.experts.0.gate_proj.weight": experts,
        }

    def largest_bias(self) -> float:
        raise Unknown("the weights")


def _config_of(name: str, models: Path) -> dict[str, Any] | None:
    def plain(text: str) -> str:
        return re.sub("[^a-z0-9]", "", text.lower())

    if re.search(r"V3\.2", name):  # its attention is sparse
        return None
    names = [plain(name), *(new for old, new in _ALIASES.items() if re.search(old, plain(name)))]
    files = [f for f in sorted(models.glob("*.json")) if any(plain(f.stem) in n for n in names)]
    if files:
        is_longer = re.search(_LATER_GLM, plain(name))
        return {**json.loads(files[0].read_bytes()), **(_LONGER if is_longer else {})}
    return next((CONFIGS[model] for old, model in _OURS.items() if old in plain(name)), None)


def _audit(row: dict[str, Any], models: Path, plan: Plan) -> Audit:
    release, name = row["vllm_ascend"], row["model"] or "DeepSeek-V3"
    flags = read_offers(release).flags
    launch = parse(Command(as_words(row["flags"]), row["variables"]), row["soc"] or "a3", flags)
    checkpoint = _Published(name, _config_of(name, models), "quantization" in row["flags"])
    launch = replace(launch, release=release, checkpoint=checkpoint)
    with tempfile.TemporaryDirectory() as folder:
        _write_expert_map(launch, Path(folder))
        return audit(replace(launch, folder=folder), plan)


def _write_expert_map(launch: Launch, folder: Path) -> None:
    """A launch only names its map. It is taken to fit the model and the ranks."""
    with contextlib.suppress(Unknown):
        if name := launch.eplb_settings.get("expert_map_path"):
            fitting = shuffled_map(launch.ep, layers=launch.moe_layers, experts=launch.experts)
            (folder / Path(name).name).write_bytes(fitting)


def _reasons(result: Audit) -> set[str]:
    faults = [each for each in result.faults if each.status in ("uncovered", "refused")]
    return {
        *(f"unchecked: {each}" for each in result.unchecked),
        *(f"exposed: {each.id}" for each in faults if not each.needs),
        *(f"needs {each}" for each in result.needs),
    }


def _is_in_scope(row: dict[str, Any]) -> bool:
    flags = json.dumps(row["flags"])
    return not (_EXCUSED_MODELS.search(str(row["model"])) or _EXCUSED_FLAGS.search(flags))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/inside", description=__doc__)
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--models", type=Path, help="default: the folder `models` beside FILE")
    parser.add_argument("--top", type=int, default=15, help="how many reasons to list; default: 15")
    args = parser.parse_args()
    catalog, rows = Catalog(), defaultdict(list)
    try:
        for row in map(
            json.loads, filter(str.strip, args.file.read_text("utf-8-sig").splitlines())
        ):
            if (row["soc"] or "a3") in SOCS and "pangu" not in str(row["model"]).lower():
                rows[row["vllm_ascend"]].append(row)
    except (OSError, ValueError, LookupError, TypeError) as error:
        parser.error(f"{args.file} holds no launches: {error!r}")
    costs: Counter[str] = Counter()
    for release, launches in rows.items():
        if release not in catalog.releases:
            print(f"{release:12} is not in the matrix: {len(launches)} launches")
            continue
        plan = make_plan(catalog, find_in(wheels.pair_sources(stack.find(release).pins)), {})
        models = args.models or args.file.with_name("models")
        reasons = [_reasons(_audit(row, models, plan)) for row in launches]
        costs.update(reason for each in reasons for reason in each)
        in_scope = [each for each, row in zip(reasons, launches) if _is_in_scope(row)]
        print(
            f"{release:12} {reasons.count(set())} of {len(launches)} inside; "
            f"{in_scope.count(set())} of the {len(in_scope)} with no excused feature"
        )
    print("\nLaunches that each reason keeps outside:")
    for reason, count in sorted(costs.items(), key=lambda each: (-each[1], each[0]))[: args.top]:
        print(f"{count:4}  {reason}")


if __name__ == "__main__":
    main()
