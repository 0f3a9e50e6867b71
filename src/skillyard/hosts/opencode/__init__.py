"""OpenCode v1 and v2, and V3Code, which derives from v1."""
