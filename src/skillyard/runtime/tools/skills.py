"""The tools that find a skill, load it, and read its files."""

from skillyard import limits
from skillyard.errors import FileError
from skillyard.features.search.offering import TOOL, found_skills
from skillyard.runtime.tools.tool import Call, Tool, number, text

_MOST_MATCHES = 20


def _load(call: Call) -> str:
    disclosure = call.workspace.disclosure
    id = call.arguments["name"]
    disclosure.require_visible(id)
    loaded = disclosure.load(id, call.approve)
    call.memory.skills.add(loaded.id)
    return loaded.text


def _read_file(call: Call) -> str:
    disclosure = call.workspace.disclosure
    id = call.arguments["name"]
    path = call.arguments["path"]
    disclosure.require_visible(id)
    # The user is not asked again about a skill that this conversation has loaded.
    approve = (lambda request: True) if id in call.memory.skills else call.approve
    data = disclosure.read_file(id, path, approve)
    if b"\0" in data:
        raise FileError("binary_file", f"`{path}` is a binary file of {len(data):,} bytes")
    content = data.decode("utf-8-sig", "replace")
    start = max(call.arguments.get("offset", 0), 0)
    end = start + limits.TOOL_OUTPUT_CHARS
    if len(content) > end:
        return f"{content[start:end]}\n(More follows: use offset={end}.)"
    return content[start:]


def _search(call: Call) -> str:
    limit = min(max(call.arguments.get("limit", 5), 1), _MOST_MATCHES)
    found = found_skills(call.workspace, call.arguments["query"], limit)
    return f"Best first. Load one with `skill`.\n{found}" if found else "No skill matches."


SKILL_SEARCH = Tool(
    name=TOOL,
    description="Find skills for a task, among all that you may load.",
    properties={
        "query": text("The task, in a few words."),
        "limit": number("How many; 5 by default."),
    },
    required=("query",),
    answer=_search,
)
SKILL = Tool(
    name="skill",
    description=(
        "Load a skill's instructions. Do so before you start a task that matches its description."
    ),
    properties={"name": text("The skill's name, exactly as it is listed.")},
    required=("name",),
    answer=_load,
)
SKILL_FILE = Tool(
    name="skill_file",
    description="Read one of a skill's own files, when its instructions refer to it.",
    properties={
        "name": text("The skill's name."),
        "path": text("The file's path, from the skill's base directory."),
        "offset": number("The character to start at, in a long file."),
    },
    required=("name", "path"),
    answer=_read_file,
)
