"""Finding primitives and implementations, and reading the files that describe them."""
