"""Goldens for other tools: a module for each, with `export(goldens, path, notice)`, which returns how many it wrote."""
