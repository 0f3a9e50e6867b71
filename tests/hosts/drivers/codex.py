"""Drives the real Codex."""

import json
import re
import subprocess

from tests.hosts.drivers.headless import Headless, all_text

# How the descriptions of the host's own subagents begin.
BUILT_IN_SUBAGENTS = ("Default agent.", "Use `explorer`", "Use for execution")


class Codex(Headless):
    id = "codex"
    name = "codex"
    arguments = ("exec", "--skip-git-repo-check")

    def prepare(self):
        # With plugins on, it fetches its own marketplace as it starts. Our server refuses that.
        self.site.env |= {"HTTPS_PROXY": self.server.url, "NO_PROXY": "127.0.0.1"}
        settings = [
            'model_provider="mock"',
            f'model_providers.mock={{name="mock",base_url="{self.server.url}/v1"}}',
            # On a busy machine, a server that starts slowly would miss the first request.
            "mcp_optional_startup_grace_ms=30000",
            "analytics.enabled=false",
            "check_for_update_on_startup=false",
        ]
        return [word for setting in settings for word in ("-c", setting)]

    def ask(self, method, parameters):
        """One request to the app server, which quits at the end of its input."""
        client = {"clientInfo": {"name": "test", "version": "1"}}
        requests = [
            {"id": 1, "method": "initialize", "params": client},
            {"id": 2, "method": method, "params": parameters},
        ]
        with subprocess.Popen(
            [self.program, "app-server"],
            cwd=self.site.cwd,
            env=self.site.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server:
            server.stdin.writelines(f"{json.dumps(request)}\n" for request in requests)
            server.stdin.flush()
            return next(row for row in map(json.loads, server.stdout) if row.get("id") == 2)[
                "result"
            ]

    def hooks(self):
        return self.ask("hooks/list", {"cwds": [str(self.site.cwd)]})["data"][0]["hooks"]

    def trust_hooks(self, hooks):
        """Approve these of `hooks()`, as the host's own screen does."""
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
        edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": state}
        self.ask("config/batchWrite", {"edits": [edit]})

    def look_again(self):
        """Forget the first request, so that the next question starts the host anew."""
        vars(self).pop("shown", None)

    def prompt_text(self):
        """The text in the first request: its messages, and the descriptions of its tools."""
        # With memories on, a job in the background may reach the model first.
        request = next(r for r in self.turn() if "hello" in all_text(r["input"]).split("\n"))
        self.shown = all_text(request)
        return "".join(_prompt_parts(request))

    def load(self, id):
        return "exec_command", {"cmd": f"cat .agents/skills/{id}/SKILL.md"}

    def listing(self):
        inside = self.shown.partition("<skills_instructions>")[2]
        return inside.partition("</skills_instructions>")[0]

    def every_entry(self):
        roots = dict(re.findall(r"(?m)^- `(r\d+)` = `(.*)`$", self.listing()))
        lines = re.findall(r"(?m)^- (.+?): (?:(.*) )?\(file: (.*)\)$", self.listing())
        for id, text, path in lines:
            root, _, rest = path.partition("/")
            yield id, text or None, f"{roots.get(root, root)}/{rest}"

    def entries(self):
        return (entry for entry in self.every_entry() if "/.system/" not in entry[2])

    def subagents(self):
        roles = self.shown.partition("Available roles:\n")[2]
        found = re.findall(r"(?m)^(.+): \{\n(.*)", roles)
        return [name for name, text in found if not text.startswith(BUILT_IN_SUBAGENTS)]

    def servers(self):
        """The servers that the model is told of, with `_` for any punctuation in their names."""
        return re.findall(r"(?m)^- mcp__(\w+)", self.shown)


def _prompt_parts(value):
    if isinstance(value, list):
        for item in value:
            yield from _prompt_parts(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key in ("text", "description", "instructions") and isinstance(item, str):
                yield item
            else:
                yield from _prompt_parts(item)
