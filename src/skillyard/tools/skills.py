"""The tools that load a skill and read its files."""

from skillyard import limits
from skillyard.errors import FileError
from skillyard.tools.tool import Call, Tool, number, text


def _load(call: Call) -> str:
    disclosure, id = call.workspace.disclosure, call.arguments["name"]
    disclosure.require_visible(id)
    loaded = disclosure.load(id, call.approve)
    call.memory.skills.add(loaded.id)
    return loaded.text


def _read_file(call: Call) -> str:
    disclosure, id, path = call.workspace.disclosure, call.arguments["name"], call.arguments["path"]
    disclosure.require_visible(id)
    approve = (lambda request: True) if id in call.memory.skills else call.approve
    data = disclosure.read_file(id, path, approve)
    if b"\0" in data:
        raise FileError("binary_file", f"`{path}` is a binary file of {len(data):,} bytes")
    start = max(call.arguments.get("offset", 0), 0)
    content, end = data.decode("utf-8-sig", "replace"), start + limits.TOOL_OUTPUT_CHARS
    return content[start:end] + (f"\n(More follows: use offset={end}.)" if content[end:] else "")


SKILL = Tool(
    "skill",
    "Load a skill's instructions. Do so before you start a task that matches its description.",
    {"name": text("The skill's name, exactly as it is listed.")},
    ("name",),
    _load,
)
SKILL_FILE = Tool(
    "skill_file",
    "Read one of a skill's own files, when its instructions refer to it.",
    {
        "name": text("The skill's name."),
        "path": text("The file's path, from the skill's base directory."),
        "offset": number("The character to start at, in a long file."),
    },
    ("name", "path"),
    _read_file,
)
