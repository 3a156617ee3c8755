"""How a case reaches an implementation, and how its answer is read."""
