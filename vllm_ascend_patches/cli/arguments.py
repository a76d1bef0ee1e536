"""What several commands take."""

from __future__ import annotations

import argparse
import os
from collections.abc import Mapping

from vllm_ascend_patches.plan.catalog import Catalog
from vllm_ascend_patches.plan.installation import find_current, find_in
from vllm_ascend_patches.plan.planner import Plan, as_vllm_loads_it, make_plan


def plan_for(args: argparse.Namespace, environment: Mapping[str, str] = os.environ) -> Plan:
    """The plan that a server would make here, or in what --path names."""
    installation = find_in(args.path) if args.path else find_current()
    return as_vllm_loads_it(make_plan(Catalog(), installation, environment), environment)
