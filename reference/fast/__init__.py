"""Play in float64, with a derived error bound: see docs/error-bound.md."""
