"""`Settings.of(name, n, …)` gives an algorithm with its settings."""

from reference.algorithm import Algorithm as Settings

__all__ = ["Settings"]
