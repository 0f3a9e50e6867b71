"""A small headless agent, for scripts, CI and skill tests."""
