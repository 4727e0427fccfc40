"""Two runs over the same goldens: what changed, and whether that is more than noise."""
