"""The version of Skillyard. It has a module of its own so that every layer may import it."""

__version__ = "0.4.0"
