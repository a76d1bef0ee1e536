"""unsupported-model has refused any launch whose context is longer than a chunk."""

import copy
from typing import Any

from vllm_ascend_patches.runtime.overrides import Function, wraps


@wraps("vllm.model_executor.models.llama4:Llama4Attention.__init__")
def attend_plainly(original: Function, attention: Any, config: Any, **kwargs: Any) -> None:
    config = copy.copy(config)
    config.attention_chunk_size = None
    original(attention, config, **kwargs)
