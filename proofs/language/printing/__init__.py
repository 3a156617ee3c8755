"""Terms as text and as LaTeX. It knows the kernel's nodes, and nothing of proofs."""
