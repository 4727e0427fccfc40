"""The local page on which people read goldens."""
