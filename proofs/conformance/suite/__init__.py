"""What is asked of an implementation: the cases, and their right answers."""
