"""Turning skills off and on."""
