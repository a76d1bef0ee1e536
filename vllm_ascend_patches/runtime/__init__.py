"""Puts the active patches in place in a running process."""
