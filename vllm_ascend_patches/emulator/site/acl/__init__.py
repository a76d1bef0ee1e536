"""A stand-in for the CANN runtime, which vllm-ascend imports for its sleep mode."""
