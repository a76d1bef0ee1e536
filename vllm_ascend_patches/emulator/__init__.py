"""torch_npu on the CPU, for machines without an NPU."""
