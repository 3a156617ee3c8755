"""Why an answer is wrong, and the smallest case that shows it."""
