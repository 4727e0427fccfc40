"""Harmless probes of a team's own application, by vulnerability and technique."""
