"""Which known faults a launch command meets. It imports no torch, and runs nothing."""
