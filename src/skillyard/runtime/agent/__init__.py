"""A small headless agent, for scripts, CI and skill tests."""

from skillyard.system.extras import require_extra

require_extra("agent", "pydantic_ai")
