"""Helpers from which hosts build their own policies."""
