"""OpenCode 1.19.5."""
