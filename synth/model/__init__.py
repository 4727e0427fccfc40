"""The shapes that every other package shares. No I/O."""
