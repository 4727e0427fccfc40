"""Decide, from the seed and from what has happened so far, which kind of question to ask about which sentence."""
