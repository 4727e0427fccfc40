"""From chunks to verified goldens: plan, draft, evolve and style, answer blind, criticise, drop duplicates."""
