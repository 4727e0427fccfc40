"""The one critic, for new candidates and for any dataset: free checks first, then those that ask a model."""
