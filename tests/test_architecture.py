"""Rules of the tree that the import linter's layers do not hold."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

import skillyard
from skillyard.hosts import HOSTS

SOURCE = Path(skillyard.__file__).parent
# The first word of an id is also in the host's title, folder and variables.
NAMES = {id.partition("-")[0] for id in HOSTS}
# A short name is part of many words, such as `pin`. Unlike `\b`, this still finds `PI_OFFLINE`.
PATTERNS = (name if len(name) > 3 else f"(?<![a-z]){name}(?![a-z])" for name in NAMES)
HOST_NAME = re.compile("|".join(PATTERNS), re.IGNORECASE)
# Files that may name hosts anywhere, with the reason.
DATA_FILES = {
    "features/audit/agent_patterns.py": "what an attack on any agent touches, mirrored or not",
}
# The only mentions that other files may have, with the reason.
MENTIONS = {
    "cli/commands/add.py": ("this Claude Code plugin", "help text"),
    "cli/commands/publish.py": ("each. OpenCode, the", "help text"),
    "cli/commands/run.py": ("--model anthropic/claude-", "a model in an example"),
    "cli/commands/sync.py": (r"in \.claude/skills", "help text"),
    "features/audit/credentials.py": ('"(claude|gemini)": ', "models, by the maker of their keys"),
    "features/rulebook.py": ("keeps OpenCode v1 from", "a rule's line in the docs"),
    "runtime/agent/providers.py": ("GEMINI_API_KEY", "a model provider's variable"),
}
EVERY_HOSTS_FILES = {"config", "editor", "host", "instructions", "layout", "permissions"}
EVERY_HOSTS_FILES |= {"runner", "skills"}
# These may come from the folder that a family of hosts shares.
FAMILY_FILES = {"frontmatter", "items", "translator"}
# A dialect is another host under other names, and has only `host.py`.
DIALECTS = {"v3code"}


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions count. The table of hosts imports them by name, which does not."""
    graph = grimp.build_graph("skillyard", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    # This raises CycleError, which names the circle.
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)


def test_no_host_is_named_outside_its_own_code():
    found = []
    for path in (*SOURCE.rglob("*.py"), *SOURCE.rglob("*js")):
        name = path.relative_to(SOURCE).as_posix()
        is_hosts_own = name.startswith("hosts/") and not name.startswith("hosts/shared/")
        if is_hosts_own or name in DATA_FILES:
            continue
        text = path.read_text(encoding="utf-8")
        if name in MENTIONS:
            allowed, _ = MENTIONS[name]
            text = re.sub(allowed, "", text)
        found += [f"{name}: {line}" for line in text.split("\n") if HOST_NAME.search(line)]
    assert found == []


def test_every_exception_is_still_needed():
    for name in DATA_FILES:
        assert HOST_NAME.search((SOURCE / name).read_text(encoding="utf-8")), name
    for name, (allowed, _) in MENTIONS.items():
        assert re.search(allowed, (SOURCE / name).read_text(encoding="utf-8")), name


def modules_in(folder):
    return {path.stem for path in (SOURCE / "hosts" / folder).glob("*.py")} - {"__init__"}


@pytest.mark.parametrize("id", HOSTS)
def test_every_host_has_the_same_few_files(id):
    own = modules_in(HOSTS[id].folder)
    if id in DIALECTS:
        assert own == {"host"}
    else:
        assert own >= EVERY_HOSTS_FILES
        assert own | modules_in(id.partition("-")[0]) >= FAMILY_FILES
