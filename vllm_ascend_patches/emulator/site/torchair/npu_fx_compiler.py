"""vllm-ascend repairs these parts of the real compiler, which does not run here."""

_unpack_meta_list = None


class _NpuGraphConverter: ...


class _NpuFxCompiler:
    _get_compiled_gm = None
