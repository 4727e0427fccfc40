"""Metrics whose criteria the user writes."""
