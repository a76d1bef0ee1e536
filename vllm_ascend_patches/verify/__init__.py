"""Runs reproducers, unpatched and patched, against references that know nothing of vLLM."""
