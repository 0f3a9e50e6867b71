"""The text that a model gets. It keeps the hosts' structure, and users' text cannot break it."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from skillyard import limits
from skillyard.records import Skill

_OUR_TAGS = r"(?i)<(?=\s*/?\s*(?:skill_content|skill_files|available_skills|system-reminder)\b)"
_GUIDANCE = (
    "Each skill below holds instructions for one kind of task.\n"
    "When a task matches a description, load that skill with the `skill` tool before you start."
)


def as_text(text: str) -> str:
    """Markdown and code stay as they are; only the tags that frame them are defused."""
    return re.sub(_OUR_TAGS, "&lt;", text)


def catalog(skills: Iterable[Skill]) -> str:
    entries = "".join(
        "  <skill>\n"
        f"    <name>{escape(skill.id, quote=False)}</name>\n"
        f"    <description>{escape((skill.description or '').strip(), quote=False)}</description>\n"
        "  </skill>\n"
        for skill in skills
    )
    return f"{_GUIDANCE}\n<available_skills>\n{entries}</available_skills>" if entries else ""


def skill_content(id: str, body: str, directory: str, files: Sequence[str]) -> str:
    listed = [f"<file>{escape(path, quote=False)}</file>" for path in files[: limits.LISTED_FILES]]
    more = [f"({len(files) - len(listed)} more are not listed)"] if len(files) > len(listed) else []
    lines = [
        f'<skill_content name="{escape(id)}">',
        f"# Skill: {escape(id, quote=False)}",
        "",
        as_text(body),
        "",
        f"Base directory for this skill: {escape(directory, quote=False)}",
        "Relative paths in the skill start there. Read one of its files only when you need it.",
        "",
        "<skill_files>",
        *listed,
        *more,
        "</skill_files>",
        "</skill_content>",
    ]
    return "\n".join(lines)
