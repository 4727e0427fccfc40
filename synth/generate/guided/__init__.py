"""Rewrites for a small model. Code picks the material and works out the answer; the model only finds the words."""
