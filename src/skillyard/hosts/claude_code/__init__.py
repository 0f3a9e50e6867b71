"""Claude Code 2.1.358."""
