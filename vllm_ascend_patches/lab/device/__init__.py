"""Runs the same experiments on real devices, and compares their operators with the emulator's."""
