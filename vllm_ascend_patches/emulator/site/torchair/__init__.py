"""A stand-in for TorchAir, which vllm-ascend imports even where it does not use it."""

from typing import NoReturn


def _refuse(*args: object, **kwargs: object) -> NoReturn:
    raise NotImplementedError("The emulator does not run TorchAir graphs")


patch_for_hcom = CompilerConfig = get_npu_backend = _refuse
