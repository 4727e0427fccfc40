"""A dataset drawn as one self-contained page."""
