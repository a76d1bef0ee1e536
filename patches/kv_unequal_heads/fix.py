"""Upstream: a decode rank reads one prefill rank's blocks, whichever KV heads they hold.
Right: with unequal TP sizes they are other heads. These connectors cannot gather the right ones.
Fix: refuse the launch where it names both sizes, and else each request that shows them.
"""

from typing import Any

from vllm_ascend_patches.errors import UnsupportedLaunchError
from vllm_ascend_patches.runtime.hooks import Function, Switch, after, wraps
from vllm_ascend_patches.transfer import handover_in, reject

_WITH_HEADS = Switch()
_OWN_SIZE: list[int] = []


@after("vllm_config.__post_init__")
def notice_heads(config: Any) -> None:
    if _has_several_heads(config) and config.kv_transfer_config.is_kv_consumer:
        _OWN_SIZE[:] = [config.parallel_config.tensor_parallel_size]
        _WITH_HEADS.turn_on()


@wraps("vllm.sampling_params:SamplingParams._verify_args", when=_WITH_HEADS)
def check_the_request(original: Function, settings: Any) -> None:
    """Only LLMDataDist's connector hands this size over."""
    original(settings)
    size = handover_in(settings).get("remote_tp_size")
    if size and int(size) != _OWN_SIZE[0]:
        reject(_explanation(size, _OWN_SIZE[0]))


@after(
    "vllm_ascend.distributed.mooncake_connector:MooncakeConnectorWorker.__init__",
    releases=">=0.10.1,<0.11",
)
def check_the_launch(worker: Any) -> None:
    sizes = worker._prefill_tp_size, worker._decode_tp_size
    if _has_several_heads(worker.vllm_config) and sizes[0] != sizes[1]:
        raise UnsupportedLaunchError(_explanation(*sizes))


def _has_several_heads(config: Any) -> bool:
    model = config.model_config
    if not (model and config.kv_transfer_config):
        return False
    return not model.use_mla and model.get_total_num_kv_heads() > 1


def _explanation(prefill: object, decode: object) -> str:
    return (
        f"This connector cannot move KV heads from TP {prefill} to TP {decode}. Give both nodes "
        "one --tensor-parallel-size, or take MooncakeConnectorV1 on vllm-ascend 0.11.0 or later."
    )
