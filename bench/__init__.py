"""Whole-process timings beside the rivals. docs/speed.md has the method and the figures."""
