"""Decides the state of each patch from files alone. Imports neither torch nor vLLM."""
