"""The export to Coq, which then rechecks each theorem with no trust in the kernel or in z3."""
