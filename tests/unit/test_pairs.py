"""What a rehearsal makes of a prefill server and a decode server, before it starts them."""

import json
import shlex
from dataclasses import replace

import pytest

from vllm_ascend_patches.errors import InputError
from vllm_ascend_patches.lab.rehearsal.driver import prepare
from vllm_ascend_patches.launch import transfer
from vllm_ascend_patches.launch.command import in_words
from vllm_ascend_patches.launch.flags import parse
from vllm_ascend_patches.launch.offers import read_offers

pytestmark = pytest.mark.usefixtures("models")
SIZES = {"prefill": {"dp_size": 2, "tp_size": 8}, "decode": {"dp_size": 32, "tp_size": 1}}


def server(role, flags, sizes=SIZES, **settings):
    config = {"kv_connector": "MooncakeConnectorV1", "kv_role": role, **settings}
    config["kv_connector_extra_config"] = sizes
    words = [
        *shlex.split(f"vllm serve glm -ep {flags}"),
        "--kv-transfer-config",
        json.dumps(config),
    ]
    (command,) = in_words(words, {})
    return replace(parse(command, "a3", read_offers("0.13.0").flags), release="0.13.0")


def declared(launch):
    return {side: transfer.declared_sizes(launch, side) for side in SIZES}


def test_the_other_side_is_derived_and_both_declare_what_runs(site):
    result = prepare(server("kv_consumer", "-dp 32", engine_id="1"), site().plan(), {})
    decode, prefill = result.experiment.launches
    assert (transfer.side(prefill), prefill.dp, prefill.tp, decode.dp) == ("prefill", 1, 8, 16)
    sizes = {"prefill": {"dp_size": 1, "tp_size": 8}, "decode": {"dp_size": 16, "tp_size": 1}}
    assert declared(prefill) == declared(decode) == sizes
    assert not prefill.heads % prefill.tp
    assert "engine_id" not in prefill.settings(transfer.FLAG)
    assert any("your own prefill side" in each for each in result.differences.unchecked)


def test_a_given_side_keeps_its_flags_and_no_address_is_kept(site):
    prefill = server("kv_producer", "-dp 2 -tp 8", kv_ip="203.0.113.9", kv_port=5)
    decode = server("kv_consumer", "-dp 32 --async-scheduling --host 203.0.113.9")
    result = prepare(prefill, site().plan(), {}, decode)
    assert result.experiment.peer.switch("async-scheduling")
    assert not result.differences.unchecked
    options = json.dumps([each.options for each in result.experiment.launches])
    assert "203.0.113.9" not in options
    assert "kv_port" not in options


def test_a_size_that_was_declared_wrongly_stays_wrong(site):
    result = prepare(server("kv_producer", "-dp 2 -tp 4"), site().plan(), {})
    assert (result.experiment.launch.tp, declared(result.experiment.launch)["prefill"]) == (
        4,
        SIZES["prefill"],
    )


def test_a_size_that_is_no_number_is_named(site):
    launch = server("kv_producer", "-tp 2", {"decode": {"tp_size": "many"}})
    with pytest.raises(InputError, match="sizes of decode in --kv-transfer-config"):
        prepare(launch, site().plan(), {})
