"""The options of npugraph_ex."""

from typing import Any


def _process_kwargs_options(config: Any, kwargs: dict[str, Any]) -> None:
    vars(config).update(kwargs["options"])
