"""What several commands take."""

from __future__ import annotations

import argparse
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.launch import command, gaps
from vllm_ascend_patches.launch.flags import parse
from vllm_ascend_patches.launch.model import Launch
from vllm_ascend_patches.launch.offers import read_offers
from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.installation import find_current, find_in
from vllm_ascend_patches.plan.planner import Plan, as_vllm_loads_it, make_plan
from vllm_ascend_patches.variables import STRICT_VARIABLE, VARIABLE


class Server(NamedTuple):
    line: int
    launch: Launch
    plan: Plan


def plan_for(args: argparse.Namespace, environment: Mapping[str, str] = os.environ) -> Plan:
    """The plan that a server would make here, or in what --path names."""
    installation = find_in(args.path) if args.path else find_current()
    return as_vllm_loads_it(make_plan(Catalog(), installation, environment), environment)


def servers_in(args: argparse.Namespace) -> list[Server]:
    """Those of the command after `--`, or of --script."""
    words = args.command[1:] if args.command[:1] == ["--"] else args.command
    if args.script and words:
        raise InputError("Give either --script or a command after --, not both.")
    found = (
        command.in_file(args.script, os.environ)
        if args.script
        else command.in_words(words, os.environ)
    )
    plans: dict[str, Plan] = {}
    servers = []
    for each in found:
        selecting = _selecting_variables(each.variables)
        if repr(selecting) not in plans:
            plans[repr(selecting)] = plan_for(args, selecting)
        plan = plans[repr(selecting)]
        release = plan.source_release()
        flags = read_offers(release).flags if release else ()
        launch = replace(parse(each, args.soc, flags), release=release or "")
        servers.append(Server(each.line, launch, plan))
    return servers


def _selecting_variables(variables: Mapping[str, str]) -> dict[str, str]:
    names = [name for name in (VARIABLE, STRICT_VARIABLE, "VLLM_PLUGINS") if name in variables]
    for name in names:
        if gaps.has_gap(variables[name]):
            raise InputError(f"The choice of patches needs {gaps.need(variables[name], name)}.")
    return {name: variables[name] for name in names}
