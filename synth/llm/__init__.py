"""The one door to models: endpoints, the embedded model, retries, limits, cache and cost."""
