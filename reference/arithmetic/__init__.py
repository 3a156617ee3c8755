"""Numbers: exact, enclosed, and in floats."""
