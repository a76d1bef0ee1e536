"""How the device stores a weight."""

import torch_npu
from torch import Tensor

_FRACTAL_NZ = 29


def convert_to_nz(*weights: Tensor) -> None:
    """In place, and once: call it while the model loads."""
    for weight in weights:
        torch_npu.npu_format_cast_(weight, _FRACTAL_NZ)
