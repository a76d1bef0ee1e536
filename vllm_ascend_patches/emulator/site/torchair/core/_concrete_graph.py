"""vllm-ascend imports this name for a repair of the real compiler, which does not run here."""

_is_symlist = None
