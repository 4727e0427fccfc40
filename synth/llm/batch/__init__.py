"""OpenAI's Batch API, as one more way to reach a model."""
