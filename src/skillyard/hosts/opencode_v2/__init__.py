"""OpenCode 2.2.5."""
