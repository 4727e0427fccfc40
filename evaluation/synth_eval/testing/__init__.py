"""Evaluation as a pytest suite: each process scores its tests, and the first gathers them into one run."""
