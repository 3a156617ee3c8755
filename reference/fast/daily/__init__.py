"""Play day by day. Floats with an error bound propose, and the days' record decides the rest."""
