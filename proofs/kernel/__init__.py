"""The only code that a proof has to trust: terms, their translation, the solvers and the rules."""
