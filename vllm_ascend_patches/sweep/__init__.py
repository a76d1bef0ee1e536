"""The conformance sweep: every MoE model in every layout, stock and patched."""
