"""The text that a model gets. It keeps the hosts' structure, and users' text cannot break it."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from skillyard import limits
from skillyard.records.skills import Skill

_OUR_TAGS = r"(?i)<(?=\s*/?\s*(?:skill_content|skill_files|available_skills|system-reminder)\b)"
_GUIDANCE = (
    "Each skill below holds instructions for one kind of task.\n"
    "When a task matches a description, load that skill with the `skill` tool before you start."
)


def as_text(text: str) -> str:
    """Markdown and code stay as they are; only the tags that frame them are defused."""
    return re.sub(_OUR_TAGS, "&lt;", text)


def as_value(text: str) -> str:
    return escape(text, quote=False)


def entry(id: str, description: str) -> str:
    return (
        "  <skill>\n"
        f"    <name>{as_value(id)}</name>\n"
        f"    <description>{as_value(description.strip())}</description>\n"
        "  </skill>\n"
    )


def catalog(skills: Iterable[Skill]) -> str:
    entries = "".join(entry(skill.id, skill.description or "") for skill in skills)
    return f"{_GUIDANCE}\n<available_skills>\n{entries}</available_skills>" if entries else ""


def skill_content(
    id: str, body: str, directory: str, files: Sequence[str], private: int = 0
) -> str:
    listed = [f"<file>{as_value(path)}</file>" for path in files[: limits.LISTED_FILES]]
    if len(files) > limits.LISTED_FILES:
        listed.append(f"({len(files) - limits.LISTED_FILES} more are not listed)")
    if private:
        listed.append(f"(private files left out: {private})")
    lines = [
        f'<skill_content name="{escape(id)}">',
        f"# Skill: {as_value(id)}",
        "",
        as_text(body),
        "",
        f"Base directory for this skill: {as_value(directory)}",
        "Relative paths in the skill start there. Read one of its files only when you need it.",
        "",
        "<skill_files>",
        *listed,
        "</skill_files>",
        "</skill_content>",
    ]
    return "\n".join(lines)
