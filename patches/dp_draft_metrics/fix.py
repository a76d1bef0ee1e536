"""Upstream: the front end refuses to count drafts for more than one engine, and so does not start.
Right: a server starts whatever its metrics can show.
Fix: build the other metrics first. Then add the drafts' counters, which sum over all engines.
"""

import copy
from typing import Any

from vllm_ascend_patches.runtime.hooks import Function, wraps


@wraps("vllm.v1.metrics.loggers:PrometheusStatLogger.__init__")
def count_drafts_of_all_engines(
    original: Function, logger: Any, vllm_config: Any, engine_indexes: Any = None
) -> None:
    if vllm_config.speculative_config is None or len(engine_indexes or ()) < 2:
        original(logger, vllm_config, engine_indexes)
        return
    without_drafts = copy.copy(vllm_config)
    without_drafts.speculative_config = None
    original(logger, without_drafts, engine_indexes)
    logger.vllm_config = vllm_config
    labels = ["model_name", "engine"], [vllm_config.model_config.served_model_name, "all"]
    logger.spec_decoding_prom = logger._spec_decoding_cls(vllm_config.speculative_config, *labels)
