"""Whose an item is."""

from typing import Literal

Scope = Literal["project", "user", "builtin"]


def scope_of(project_folder: str | None) -> Scope:
    """Records name the project folder that supplies them, or None if they are the user's own."""
    return "project" if project_folder else "user"
