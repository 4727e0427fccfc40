"""Push goldens to a git repo, and pull them back."""
