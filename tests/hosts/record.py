"""Asks a real host about cases, and writes its answers: `python -m tests.hosts.record CASE...`.

The keys under a case's `expect` choose the questions, as do the agents and the commands in them.
"""

import json
import re
import sys
from pathlib import Path

from tests.hosts.case import laid_out, replaced
from tests.hosts.drivers.claude_code import ClaudeCode
from tests.hosts.drivers.codex import Codex
from tests.hosts.drivers.copilot import Copilot
from tests.hosts.drivers.gemini import Gemini
from tests.hosts.drivers.opencode import HostError
from tests.hosts.drivers.pi import Pi
from tests.hosts.drivers.v1 import V1
from tests.hosts.drivers.v2 import V2

DRIVERS = {
    "opencode-v1": V1,
    "opencode-v2": V2,
    **{d.id: d for d in (ClaudeCode, Codex, Copilot, Gemini, Pi)},
}
_REJECTED = (
    r"Config(Json|Invalid|Frontmatter)Error|Configuration is invalid|not valid JSON|SchemaError"
)


def running(site, server):
    return DRIVERS[site.host].running(site, server)


def record(case):
    """The host's answer, in the form of `expect`."""
    with laid_out(case) as (site, server, filled):
        try:
            with running(site, server) as host:
                answer = _ask(host, filled.get("expect", {}))
        except HostError as error:
            if not re.search(_REJECTED, str(error)):
                raise
            return {"config_error": True}
        answer = replaced(answer, {str(site.root): "{root}", server.url: "{url}"})
    # v2 names a cache folder after the URL, whose port changes with each run.
    return json.loads(re.sub(r"(?<=/opencode/skills/)[0-9a-f]{40}/", "{hash}/", json.dumps(answer)))


def _ask(host, wanted):
    questions = {
        "skills": lambda _: host.skills(),
        "effects": lambda agents: {agent: host.effects(agent) for agent in agents},
        "catalog": lambda agents: {agent: host.catalog(agent) for agent in agents},
        "instructions": lambda _: host.instructions(),
        "commands": lambda _: host.commands(),
        "expansions": lambda calls: [
            {"command": name, "arguments": words, **host.expansion(name, words)}
            for name, words in ((call["command"], call["arguments"]) for call in calls)
        ],
    }
    wanted = {key: value for key, value in wanted.items() if key in questions} or {"skills": {}}
    return {key: questions[key](value) for key, value in wanted.items()}


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        case = json.loads(path.read_bytes())
        path.write_text(json.dumps({**case, "expect": record(case)}, indent=1) + "\n")
        print(f"recorded {path}")
