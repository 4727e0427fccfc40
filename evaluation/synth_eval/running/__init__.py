"""Doing the work of a run: pacing it, scoring each case, here or on a cluster."""
