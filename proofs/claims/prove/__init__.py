"""Derives a claim in the kernel from the library."""
