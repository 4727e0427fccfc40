"""Spread the shards of a run over the workers of a Dask cluster."""
