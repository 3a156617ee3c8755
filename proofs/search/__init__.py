"""Adversaries: `attack` searches against the bounds, and `worst` finds exact worst cases."""
