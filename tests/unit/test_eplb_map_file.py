import codecs
import json
import os
import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vllm_ascend_patches.eplb import map_file, placement

LAYERS = [[[0, 1, 2], [3, 0, 1]], [[3, 2, 1], [1, 0, 2]]]
CLEAN = map_file.dumps(LAYERS)


@pytest.fixture
def load(tmp_path):
    def load(data):
        (tmp_path / "map.json").write_bytes(data)
        file = map_file.read(str(tmp_path / "map.json"))
        file.check_devices(2)
        file.check_experts(4)
        return file.layers

    return load


def edited(edit):
    document = json.loads(CLEAN)
    edit(document)
    return json.dumps(document).encode()


def reverse(document):
    document["layer_list"].reverse()
    for layer in document["layer_list"]:
        layer["device_list"].reverse()


def number_from_three(document):
    for layer in document["layer_list"]:
        layer["layer_id"] += 3


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        codecs.BOM_UTF8 + CLEAN.replace(b"\n", b"\r\n"),
        *(CLEAN.decode().encode(name) for name in ("utf-16", "utf-16-be", "utf-16-le", "utf-32")),
        edited(reverse),
        edited(number_from_three),
        edited(lambda document: document.update(note="é")),
        re.sub(rb'"\w+_id": \d,', b"", CLEAN),
        re.sub(rb"(\d)", rb"\1.0", CLEAN),
    ],
    ids=len,
)
def test_reads_like_a_clean_file(load, data):
    assert load(data) == LAYERS


def with_last_device(experts):
    return map_file.dumps([LAYERS[0], [LAYERS[1][0], experts]])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "the file is empty"),
        (codecs.BOM_UTF8 + b" \r\n", "the file is empty"),
        (CLEAN[:-9], r"not valid JSON \(.*line \d+"),
        (b"\x80\x81", "not valid JSON"),
        (b"[" * 200_000, "not valid JSON"),
        (b"[]", "the file must be an object with the key 'layer_list'"),
        (b'{"layer_list": [], "layer_list": []}', "the key 'layer_list' twice"),
        (map_file.dumps([]), "layer_list of the file must be a list that is not empty"),
        (edited(lambda d: d.update(moe_layer_count=3)), "moe_layer_count 3, but lists 2 layers"),
        (edited(lambda d: d["layer_list"][1].update(layer_id=0)), "lists layer 0 twice"),
        (edited(lambda d: d["layer_list"][1].update(layer_id=5)), "layer 5, but no layer 1"),
        (edited(lambda d: d["layer_list"][1].pop("layer_id")), "entry 2 of the layer_list"),
        (edited(lambda d: d["layer_list"][1].update(device_count=4)), "layer 1 has device_count 4"),
        (CLEAN.replace(b'"device_id": 1', b'"device_id": 0'), "layer 0 lists device 0 twice"),
        (map_file.dumps([LAYERS[0], [range(4)]]), "layer 1 has 1 devices, but .* size is 2"),
        (with_last_device([]), "device_expert of layer 1, device 1 must be a list"),
        (with_last_device([0, 1]), "layer 1, device 1 has 2 slots, where the others have 3"),
        (with_last_device([0, 1, 4]), "layer 1, device 1 holds unknown expert 4"),
        (with_last_device([0, 1, -1]), "layer 1, device 1 holds unknown expert -1"),
        (with_last_device([0, 1, 0]), "layer 1, device 1 holds expert 0 more than once"),
        (with_last_device([1, 2, 3]), "layer 1, expert 0 is missing from every device"),
        *(
            (with_last_device([0, 2, odd]), "layer 1, device 1 must be a whole number")
            for odd in (True, "1", 1.5, None, float("nan"), [1])
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refuses_and_says_where(load, data, message):
    with pytest.raises(ValueError, match=rf"Expert map \S+map.json: .*{message}") as caught:
        load(data)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)  # as Ray sends it


def test_refuses_what_it_should_not_open(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(map_file.MAX_BYTES + 1)
    for path, message in [
        (tmp_path / "absent", "does not exist"),
        (tmp_path, "not a regular file"),
        (tmp_path / "pipe", "not a regular file"),
        (tmp_path / "huge", "larger than the limit of 64 MiB"),
        (True, "must be the name of a file"),
    ]:
        with pytest.raises(ValueError, match=message):
            map_file.read(path)


@given(st.integers(1, 64), st.integers(-4, 40), st.integers(1, 20))
def test_the_first_placement_is_sound_or_refused(experts, redundant, ranks):
    slots, left_over = divmod(experts + redundant, ranks)
    if left_over or redundant < 0 or slots > experts:
        with pytest.raises(ValueError, match="Set init_redundancy_expert to"):
            placement.even_placement(experts, redundant, ranks)
        return
    held = placement.even_placement(experts, redundant, ranks)
    assert placement.find_flaw(held, experts, slots) is None
    physical = [expert for each in held for expert in each]
    assert redundant or physical == list(range(experts))
    for rank in range(ranks):
        targets = placement.log2phy(held, rank, experts)
        assert [physical[target] for target in targets] == list(range(experts))
        for expert, slot in enumerate(placement.expert_map(held, rank, experts)):
            assert targets[expert] == rank * slots + slot if slot >= 0 else expert not in held[rank]
