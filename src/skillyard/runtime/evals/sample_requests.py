"""Requests that a user might make, drawn from skills' descriptions. The cues are English."""

import re

from skillyard.features.search.searching import search
from skillyard.records.skills import Skill
from skillyard.workspace import Workspace

_MOST_WANTED = 3
_MOST_RIVALS = 2
_FEWEST_WORDS = 3
_MOST_CHARACTERS = 160
_UNRELATED = "What does this repository do?"
# A full stop before a capital, so that `.docx` and `e.g. a` end nothing.
_SENTENCE_END = r"(?<=[.!?])\s+(?=[A-Z])"
# `Do NOT use for spreadsheets.`
_EXCLUSION = r"(?i)\b(?:do not|don't|never|not for|skip)\b"
# `"make me a GIF"`: two words or more that are not just a thing, as `"the file"` is.
_QUOTED = r'["“](?!(?:the|an?) )(\w[^"“”\n]* [^"“”\n]*)["”]'
# `when the user wants to merge PDFs`, but not `a file needs to be opened`.
_WISH = r"(?i)\b(?:wants?|needs?|asks?|asked|is trying) to (?!be )(.+)"
# `Use when reviewing a pull request`, `Use for building servers`
_ACTIVITY = r"(?i)\b(?:when|for|before|after) ((?!\w*thing\b|string\b)[a-z]{2,}ing .+)"
# `..., use this skill.`
_ORDER_TO_THE_MODEL = r"(?i),? (?:use|load|invoke) this\b.*"
# `Use when encountering a bug` names an event, with which nobody asks for help.
_EVENT = r"(?i)(?:encountering|facing|seeing|receiving|hitting|getting) (.+)"
# The first item of a list is request enough.
_CLAUSE_END = r"[,;:(]| [-–—] |\.?$"  # noqa: RUF001


def requests_for(skill: Skill) -> list[str]:
    """At least one request that the skill says it is for."""
    sentences = re.split(_SENTENCE_END, " ".join((skill.description or "").split()))
    sentences = [sentence for sentence in sentences if not re.search(_EXCLUSION, sentence)]
    requests = []
    for sentence in sentences:
        requests += [phrase.strip(" ,.") for phrase in re.findall(_QUOTED, sentence)]
    for sentence in sentences:
        if wish := re.search(_WISH, sentence):
            requests += _filled("I want to {}.", wish[1])
        elif activity := re.search(_ACTIVITY, sentence):
            event = re.match(_EVENT, activity[1])
            requests += _filled("I need help {}.", f"with {event[1]}" if event else activity[1])
    topic = re.sub(r"[-_]", " ", skill.name)
    requests.append(f"Help me with {topic}.")
    fitting = (request for request in requests if len(request) <= _MOST_CHARACTERS)
    return list(dict.fromkeys(fitting))[:_MOST_WANTED] or requests[-1:]


def _filled(template: str, rest_of_sentence: str) -> list[str]:
    rest_of_sentence = re.sub(_ORDER_TO_THE_MODEL, "", rest_of_sentence)
    clause = re.split(_CLAUSE_END, rest_of_sentence)[0].strip()
    if len(clause.split()) < _FEWEST_WORDS:  # As in `create, edit or read documents`.
        clause = re.split(r"[;:(]|\.?$", rest_of_sentence)[0].strip()
    # `produce one` means nothing without the rest of the description.
    if not clause or re.fullmatch(r"\w+ (?:one|it|them)", clause):
        return []
    return [template.format(clause)]


def requests_against(skill: Skill, workspace: Workspace) -> list[str]:
    """A request for each of its nearest rivals, and one for no skill at all."""
    # What is committed with a project must not tell of the user's own skills.
    peers = {
        other.id: other
        for other in workspace.skills()
        if other.scope == skill.scope and other.id != skill.id and not other.builtin
    }
    query = f"{skill.name} {skill.description or ''}"
    matches = search(workspace, query, limit=10, for_model=True) if peers else []
    rivals = [peers[match.id] for match in matches if match.id in peers]
    requests = [requests_for(rival)[0] for rival in rivals[:_MOST_RIVALS]]
    return list(dict.fromkeys([*requests, _UNRELATED]))
