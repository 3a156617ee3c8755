"""The whole library as static HTML, which opens from a file with no network."""
