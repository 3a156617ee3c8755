"""Formulas as users type them: reading, printing and evaluating."""
