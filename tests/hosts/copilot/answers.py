"""What a set-up gives the model, by Skillyard's account and by the real host's first request.

`python -m tests.hosts.copilot.answers` records the host's answer to each scene.
"""

import json
import re
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from skillyard.core.census import Census
from tests.hosts.copilot.scenes import SCENES
from tests.hosts.drivers.copilot import BUILT_IN_SKILLS, Copilot
from tests.support.loopback import Loopback
from tests.support.site import Site

RECORDED = Path(__file__).with_name("answers.json")
MARK = r"MARK-[\w-]+"
HOOK = r"HOOK-([\w-]+)"
SHOWN_CHARS = 60


@contextmanager
def staged(build):
    with tempfile.TemporaryDirectory(prefix="scene-", ignore_cleanup_errors=True) as folder:
        site = Site(Path(folder, "root"), host="copilot")
        site.write("/repo/.git/HEAD", "ref: refs/heads/main\n")
        for name in ("objects", "refs"):
            site.path(f"/repo/.git/{name}").mkdir()
        site.env["SKILLYARD_TRUST"] = "1"
        build(site)
        site.cwd.mkdir(parents=True, exist_ok=True)
        yield site


def shown(description, is_built_in):
    """A long description is known by its start and its length."""
    if description is None or is_built_in:
        return description and "built in"
    if len(description) > SHOWN_CHARS:
        return f"{description[:SHOWN_CHARS]}... {len(description)}"
    return description


def without_empty(answer):
    return {kind: value for kind, value in answer.items() if value}


def ours(site):
    workspace = site.workspace()
    census = Census(workspace.view, "default")
    on = [(item, offer) for item, offer in census.offered if offer.effect == "allow"]
    unsized = [item for item, offer in on if offer.entry is None]
    skills = {
        skill.id: shown(None if skill.cut else skill.description, skill.builtin)
        for skill in workspace.skills()
        if skill.listed
    }
    text = "".join(file.entry for file in workspace.view.instructions.files)
    commands = (item.runs[0].command or "" for item in unsized if item.kind == "hook")
    servers = (item for item in unsized if item.kind == "mcp")
    return without_empty(
        {
            "skills": skills,
            "instructions": list(dict.fromkeys(re.findall(MARK, text))),
            "agents": sorted(
                item.id for item, offer in on if item.kind == "agent" and offer.listed
            ),
            "hooks": sorted(re.findall(HOOK, " ".join(commands))),
            "servers": {item.id: item.runs[0].definition["args"][2] for item in servers},
        }
    )


def theirs(host):
    skills = {
        id: shown(text, id in BUILT_IN_SKILLS and len(text or "") > 200)
        for id, text in host.descriptions().items()
    }
    tools = {name: tool for name, tool in host.tools().items() if name.endswith("-find_0")}
    return without_empty(
        {
            "skills": skills,
            "instructions": list(dict.fromkeys(re.findall(MARK, host.shown))),
            "agents": sorted(host.subagents()),
            "hooks": sorted(re.findall(HOOK, host.shown)),
            "servers": {
                name.removesuffix("-find_0"): tool["description"].split()[-1].removesuffix(".")
                for name, tool in tools.items()
            },
        }
    )


@contextmanager
def real_host(site):
    with Loopback(site.root / "www") as server:
        yield Copilot(site, server).offer()


def record(name):
    with staged(SCENES[name]) as site, real_host(site) as host:
        return theirs(host)


if __name__ == "__main__":
    earlier = json.loads(RECORDED.read_bytes()) if sys.argv[1:] else {}
    answers = earlier | {name: record(name) for name in sys.argv[1:] or SCENES}
    lines = (f"{json.dumps(name)}: {json.dumps(answers[name])}" for name in SCENES)
    RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
