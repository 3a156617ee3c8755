"""Users' own bounds: `settle.claim` proves one, refutes it, or says that it could do neither."""
