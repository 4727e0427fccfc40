"""Metrics of a dialogue."""
