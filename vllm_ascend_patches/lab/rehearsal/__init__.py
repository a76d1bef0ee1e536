"""Runs an operator's own launch, small, on the emulator."""
