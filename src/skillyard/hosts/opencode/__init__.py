"""What OpenCode v1, OpenCode v2 and V3Code have in common."""
