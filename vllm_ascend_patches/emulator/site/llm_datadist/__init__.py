"""A stand-in for CANN's llm_datadist."""

import sys

from vllm_ascend_patches.emulator import datadist

sys.modules[__name__] = datadist
