"""Plugins: OpenCode's JavaScript ones and Python ones, in one chain."""
