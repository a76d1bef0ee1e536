"""What the EPLB patches share. Needs neither torch nor vLLM."""
