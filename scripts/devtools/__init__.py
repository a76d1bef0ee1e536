"""The code behind scripts/. It runs in the tools environment and is not shipped."""
