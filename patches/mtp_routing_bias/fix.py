"""Upstream: the drafter builds its model past vLLM's loader, and its routing bias is rounded too.
Right: the MTP layer chooses its experts by the same small differences as the other layers.
Fix: build it with the loader's function, where routing-bias-rounded keeps a large bias in float32.
"""

from typing import Any

from vllm_ascend_patches.runtime.hooks import replaces


@replaces("vllm_ascend.spec_decode.mtp_proposer:MtpProposer._init_mtp_model")
def build_as_the_loader(drafter: Any) -> None:
    from vllm.model_executor.model_loader.utils import initialize_model
    from vllm_ascend.spec_decode.mtp_proposer import _load_model

    config = drafter.vllm_config
    model = initialize_model(config, model_class=_load_model(config.model_config.architecture))
    drafter.model = model.to(config.device_config.device)
