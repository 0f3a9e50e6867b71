"""What a skill's text points to: paths, and other skills by name. It reads text alone."""

import re
from collections.abc import Callable, Iterator, Mapping

from skillyard.formats.bundle import Bundle
from skillyard.formats.tree import Map
from skillyard.hosts.folders import PLUGIN_VARIABLES

# A path may follow a variable for the skill's folder, as in `${SKILL_DIR}/../shared/x.py`.
_START = r"(?:(?<![\w/.:$~@-])|(?<=\W@)|(?<=[}>]/)|(?<=DIR/))"
_PATH = re.compile(rf"{_START}(?:[\w.@-]+/)+(?:[\w.@-]*\w)?")  # references/done.md, ../shared/
_LINK = r"\]\(<?([^)\s#>:]+)"  # [the list](list.md#top)
# .host/skills/review/run.py, and the same below ~ or $HOME
_HOST_PATH = (
    r"(?<![\w/.])(?P<home>~/|\$\{?HOME\}?/)?"
    r"(?P<place>\.\w+/skills?/(?P<name>[\w.-]*\w))(?P<rest>/[\w./-]*\w)"
)
_PLUGIN_VARIABLE = rf"\$\{{?(?:{'|'.join(PLUGIN_VARIABLES)})\b\}}?"
_NAMINGS = (
    r"(?<=[\s`*\"(])/(?:[\w-]+:)?([\w-]+)(?![\w/-]|\.\w)",  # /review, /kit:review
    r"(?<![\w/:-])[\w-]+:([a-z][\w-]*)",  # kit:review
    r"[`*\"]([\w-]+)[`*\"]+ (?:sub-)?skill\b",  # the `review` skill
    r"\bskill [`*\"]+([\w-]+)",  # the skill `review`
    r"(?<![\w-])(\w+-[\w-]+) skill\b",  # the code-review skill
)
_ORDER = re.compile(
    r"(?i)\b(?:use|using|run|running|invoke|invoking|call|calling|load|loading|read|follow|start"
    r"|launch|delegate|required|requires|must|prerequisite)\b"
)
_DENIAL = re.compile(r"(?i)\b(?:not|never|instead|don't|unlike|rather than|see also)\b")
_WORD = re.compile(r"[\w-]+")
_CLAUSE_END = r"\n|[.!?;] "
_DECLARING_KEYS = ("dependencies", "requires", "depends_on", "depends-on")
# These are for a skill's authors, and the agent does not follow them.
_NOT_FOLLOWED = re.compile(
    r"(?i)(?:^|/)(?:readme|changelog)\.md$|(?:^|/)(?:tests?|evals)/|\.test\."
)
_COMMENT_LINE = r"(?m)^[ \t]*+(?:#|//|/?\*).*"
_PROSE_ENDINGS = (".md", ".txt")
_TEXT_ENDINGS = (*_PROSE_ENDINGS, ".js", ".mjs", ".cjs", ".ts", ".py", ".sh")


def followed_texts(files: Bundle) -> Iterator[tuple[str, str]]:
    """The name and text of each file in which the agent may meet a path."""
    for name, file in files.items():
        if name.endswith(_TEXT_ENDINGS) and not _NOT_FOLLOWED.search(name):
            text = file.data.decode(errors="replace")
            yield name, text if name.endswith(_PROSE_ENDINGS) else re.sub(_COMMENT_LINE, "", text)


def paths_in(text: str) -> list[str]:
    return list(dict.fromkeys(_PATH.findall(_words_with("/", text))))


def _words_with(part: str, text: str) -> str:
    """Few words of a text are paths, and a pattern is slow to rule the others out."""
    return "".join(f" {word}" for word in text.split() if part in word) if part in text else ""


def links_in(text: str) -> list[str]:
    return re.findall(_LINK, text)


def host_paths_in(text: str) -> Iterator[re.Match[str]]:
    return re.finditer(_HOST_PATH, _words_with("/skill", text))


def plugin_variables_in(text: str) -> list[str]:
    return re.findall(_PLUGIN_VARIABLE, text) if "$" in text else []


def called_in(body: str, is_skill: Callable[[str], bool]) -> Iterator[str]:
    """The skills that the text tells the agent to use. One that it only speaks of is no call."""
    words = set(_WORD.findall(body))
    names = list(filter(is_skill, words))
    for clause in re.split(_CLAUSE_END, body) if names else ():
        may_name = any(name in clause for name in names)
        if may_name and (order := _ORDER.search(clause)) and not _DENIAL.search(clause):
            for naming in _NAMINGS:
                yield from re.findall(naming, clause[order.end() :])


def declared_in(fields: Map) -> Iterator[str]:
    """Under a key such as `requires`, or its `skills`, at the top or anywhere in `metadata`."""
    metadata = fields.section("metadata")
    for holder in (fields, metadata, *map(metadata.section, metadata)):
        for key in _DECLARING_KEYS:
            value = holder.section(key).get("skills", holder.get(key))
            names = re.split(r"[\s,]+", value) if isinstance(value, str) else value
            if isinstance(names, list):
                yield from (name.rpartition(":")[2] for name in names if isinstance(name, str))


def relinked(data: bytes, links: Mapping[str, str]) -> bytes:
    """The text with each of these paths replaced, where it stands whole."""
    if not links:
        return data
    text = data.decode(errors="surrogateescape")
    longest_first = "|".join(map(re.escape, sorted(links, key=len, reverse=True)))
    pattern = rf"{_START}(?:{longest_first})(?![\w/@-]|\.\w)"
    return re.sub(pattern, lambda found: links[found[0]], text).encode(errors="surrogateescape")
