"""Plugins: JavaScript ones and Python ones, in one chain."""
