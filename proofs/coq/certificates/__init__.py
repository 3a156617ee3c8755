"""The search for Coq proofs of steps. Nothing here is trusted: Coq checks what it finds."""
