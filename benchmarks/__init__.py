"""Measurements of accuracy and speed. See ``docs/benchmarks.md``."""
