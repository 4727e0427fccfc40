"""Metrics of harm, leaks and attacks."""
