"""Runs launches through the whole engine, and judges them against transformers."""
