"""Derivations and pictures for the terminal and the book."""
