"""Whether the documents still back each golden."""
