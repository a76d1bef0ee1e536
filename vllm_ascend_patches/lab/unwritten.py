"""A plugin for reproducers of faults that read memory which nothing has written."""

import torch


def mark_unwritten_memory() -> None:
    """`torch.empty` then gives NaN, or the largest integer, so that every run ends alike."""
    torch.use_deterministic_algorithms(True, warn_only=True)
