"""`scripts/offers` reads the flags from the source. The running vLLM knows them for sure."""

import subprocess
import sys

import pytest

from vllm_ascend_patches.launch.offers import read_offers
from vllm_ascend_patches.plan.installation import nearest_release

# In a process of its own: the parser loads the plugins, and later tests fork from this one.
PRINT_FLAGS = """
from vllm.entrypoints.cli.serve import ServeSubcommand
from vllm.entrypoints.openai.cli_args import FlexibleArgumentParser

parser = ServeSubcommand().subparser_init(FlexibleArgumentParser().add_subparsers())
print(*parser._option_string_actions, sep="\\n")
"""


@pytest.mark.any_release
def test_each_flag_of_the_real_parser_is_known():
    printed = subprocess.check_output([sys.executable, "-c", PRINT_FLAGS], text=True, timeout=200)
    real = {line[2:] for line in printed.splitlines() if line.startswith("--")}
    known = read_offers(nearest_release().name).flags
    assert len(real) > 100
    assert real - {"help", *known, *(f"no-{name}" for name in known)} == set()
