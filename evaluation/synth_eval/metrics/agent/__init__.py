"""Metrics of an agent's outcomes and its use of tools."""
