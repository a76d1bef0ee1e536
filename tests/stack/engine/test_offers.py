"""`scripts/offers` reads the flags from the source. The running vLLM knows them for sure."""

import pytest

from vllm_ascend_patches.launch.offers import read_offers
from vllm_ascend_patches.plan.installation import nearest_release


@pytest.mark.any_release
def test_each_flag_of_the_real_parser_is_known():
    from vllm.entrypoints.cli.serve import ServeSubcommand
    from vllm.entrypoints.openai.cli_args import FlexibleArgumentParser

    parser = ServeSubcommand().subparser_init(FlexibleArgumentParser().add_subparsers())
    real = {name[2:] for name in parser._option_string_actions if name.startswith("--")}
    known = read_offers(nearest_release().name).flags
    assert len(real) > 100
    assert real - {"help", *known, *(f"no-{name}" for name in known)} == set()
