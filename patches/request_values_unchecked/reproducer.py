"""Requests that the API must reject, among plain ones."""

from vllm_ascend_patches.lab.case import Case
from vllm_ascend_patches.lab.experiment import Request, served
from vllm_ascend_patches.lab.traffic.mix import invalid

# With this flag, 0.10.2 keeps vLLM's scheduler, which knows grammars.
_OPTIONS = {"scheduling-policy": "priority"}
_PLAIN = Request(5, 2)
_EMPTY_REGEX = Request(5, 2, {"structured_outputs": {"regex": ""}}, is_invalid=True)


def _case(wave: list[Request], saying: str, releases: str = "") -> Case:
    server = served("qwen3", [[_PLAIN], wave, [_PLAIN]], options=_OPTIONS)
    return Case(server, "crash", saying, releases=releases)


CASES = [
    _case([invalid("empty schema")], "parse JSON"),
    _case([invalid("unknown token")], "index out of range", releases="<0.10"),
    _case([invalid("unknown stop token")], "out of bounds|out of range", releases=">=0.12"),
    _case([_EMPTY_REGEX], "grammar, invalid", releases="==0.10.0"),
    _case([invalid("negative token"), _PLAIN] * 20, "status 400", releases="==0.10.1"),
]
