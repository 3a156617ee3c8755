"""Proves that a rule file is an algorithm, for all inputs: see docs/proving-code.md."""
