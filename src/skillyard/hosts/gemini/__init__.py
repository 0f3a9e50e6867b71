"""Gemini CLI 0.72.0."""
