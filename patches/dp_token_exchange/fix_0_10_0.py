"""In graph mode, takes the place of the broadcasts, whose sizes differ from rank to rank."""

from .fix_common import combine, dispatch, pad_ranks_alike

__all__ = ["combine", "dispatch", "pad_ranks_alike"]
