"""Describes the command line and its JSON. Run on a release, it prints that release's promise."""

import argparse
import contextlib
import io
import json
import sys
import tempfile
from pathlib import Path

from vllm_ascend_patches.cli.main import main, make_parser

MODEL = {"model_type": "qwen3_moe", "num_experts": 16, "moe_intermediate_size": 64}


def flags():
    (commands,) = [a for a in make_parser()._actions if isinstance(a, argparse._SubParsersAction)]
    return sorted(
        f"{name} {flag} {choice}".strip()
        for name, parser in commands.choices.items()
        for action in parser._actions
        for flag in action.option_strings or [action.dest]
        for choice in action.choices or [""]
    )


def fields(value, path=""):
    """Each field's path and type. Targets are keyed by their symbols, which may change."""
    if isinstance(value, dict) and not path.endswith(".targets"):
        return {each for key in value for each in fields(value[key], f"{path}.{key}")}
    if isinstance(value, list):
        return {f"{path}: list"}.union(*(fields(each, f"{path}[]") for each in value))
    return {f"{path}: {type(value).__name__}"}


def report(*words):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        status = main([words[0], "--json", *map(str, words[1:])])
    return status, json.loads(printed.getvalue())


def describe(sources):
    """`sources` are the folders of one vLLM and its vllm-ascend."""
    paths = [f"--path={each}" for each in sources]
    with tempfile.TemporaryDirectory() as model:
        Path(model, "config.json").write_text(json.dumps(MODEL))
        audit = ["audit", *paths, "--soc=a2", "vllm", "serve"]
        reports = {
            "list": report("list", "--all", *paths),
            "matrix": report("matrix"),
            "requirements": report("matrix", "--requirements=0.10.1"),
            "audit": report(*audit, model, "-dp=2", "-pp=2"),
            "audit, refused": report(*audit, model, "-tp=3"),
            "audit, unknown": report(*audit, "absent"),
        }
    listed = reports["list"][1]["patches"]
    shown = [report("show", each["id"], *paths)[1] for each in listed]
    return {
        "states": {each["id"]: each["state"] for each in listed},
        "statuses": {name: status for name, (status, _) in reports.items()},
        "verdicts": [data["verdict"] for name, (_, data) in reports.items() if "audit" in name],
        "release": reports["audit"][1]["release"],
        "fields": sorted(
            fields(shown, "show").union(
                *(fields(data, name.partition(",")[0]) for name, (_, data) in reports.items())
            )
        ),
    }


if __name__ == "__main__":
    from devtools import wheels

    rows = [row["pins"] for row in report("matrix")[1]["releases"]]
    described = [{"pins": pins, **describe(wheels.pair_sources(pins))} for pins in rows]
    json.dump({"flags": flags(), "releases": described}, sys.stdout)
