"""Imported by the V0 attention of vllm-ascend 0.9.2rc1."""
