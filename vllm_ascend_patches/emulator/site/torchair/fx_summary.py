"""vllm-ascend only reloads this module."""
