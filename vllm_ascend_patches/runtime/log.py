"""Our lines in the server's log."""

import logging

from vllm_ascend_patches.errors import printable

# Under vLLM's logger, whose handler and level the operator has set.
_logger = logging.getLogger("vllm.ascend_patches")


def info(message: str) -> None:
    _logger.info("vllm-ascend-patches: %s", printable(message), stacklevel=2)


def warning(message: str) -> None:
    _logger.warning("vllm-ascend-patches: %s", printable(message), stacklevel=2)
