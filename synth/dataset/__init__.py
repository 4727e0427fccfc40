"""Goldens on disk."""
