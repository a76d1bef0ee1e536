"""Generated: one folder per vllm-ascend release. docs/matrix.md says which script writes what."""
