"""Proofs about the reference, searches against it, and checks of other implementations."""
