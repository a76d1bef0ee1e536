"""The one model of a launch, and the words that describe it. It imports no torch."""
