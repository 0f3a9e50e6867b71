"""Reviewing someone else's skill, command or plugin, offline and without running it."""
