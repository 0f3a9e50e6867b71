"""What a model gets in place of a catalog that is too large."""

from typing import NamedTuple

from skillyard.core import markup
from skillyard.core.preferences import read_preferences
from skillyard.features.search.searching import search
from skillyard.records.skills import Skill
from skillyard.workspace import Workspace

TOOL = "skill_search"
_OFFERED = 3
_DESCRIPTION_CHARS = 600
NOTE = (
    "The skill library is too large to list here. Before you start a task that a skill may cover, "
    f"call `{TOOL}` with a few words about it, then load the best match with the `skill` tool."
)


class Offer(NamedTuple):
    """For a connected host: `note` replaces the catalog entries of `unlisted`, and `text` goes
    with the user's message."""

    note: str
    unlisted: list[str]
    text: str


def budgeted_catalog(workspace: Workspace, skills: list[Skill]) -> str:
    preferences = read_preferences(workspace.environment)
    is_searchable = not workspace.view.gate(workspace.agent, TOOL).denies_everything
    if not is_searchable or sum(skill.tokens for skill in skills) <= preferences.catalog_tokens:
        return markup.catalog(skills)
    pinned = markup.catalog(skill for skill in skills if skill.id in preferences.pin)
    return f"{pinned}\n{NOTE}".lstrip()


def budgeted_prompt(workspace: Workspace) -> str:
    return workspace.disclosure.prompt(lambda skills: budgeted_catalog(workspace, skills)).text


def found_skills(workspace: Workspace, query: str, limit: int) -> str:
    found = search(workspace, query, limit=limit, for_model=True)
    return "".join(markup.entry(m.id, (m.description or "")[:_DESCRIPTION_CHARS]) for m in found)


def unlisted_ids(workspace: Workspace) -> list[str]:
    """A skill that search cannot find keeps its entry, as a pinned one does."""
    if workspace.view.gate(workspace.agent, TOOL).denies_everything:
        return []
    pinned = read_preferences(workspace.environment).pin
    disclosure = workspace.disclosure
    return [
        id for id in workspace.view.registry.winners if id not in pinned and disclosure.offers(id)
    ]


def offer(workspace: Workspace, message: str) -> Offer:
    unlisted = unlisted_ids(workspace)
    found = found_skills(workspace, message, _OFFERED) if unlisted else ""
    lead = "These skills may fit this message. Load one only if it does."
    text = f"<system-reminder>\n{lead}\n{found}</system-reminder>" if found else ""
    return Offer(NOTE, unlisted, text)
