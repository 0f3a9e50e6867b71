"""Drives the real OpenCode v2."""

import time
from contextlib import contextmanager
from urllib.parse import urlencode

from tests.hosts.drivers.opencode import OpenCode, wait_for

SUBAGENT_LINE = "You are a subagent spawned by another session.\n"
_BUILT_IN_COMMANDS = {
    "init": "guided AGENTS.md setup",
    "review": "review changes [commit|branch|pr], defaults to uncommitted",
    "goal": "keep working until an objective is met [pause|resume|clear]",
}


class V2(OpenCode):
    ID = "id"
    DELEGATE = "subagent"

    @staticmethod
    def serve_options():
        return ["--port=0"]

    @classmethod
    @contextmanager
    def running(cls, site, server):
        with super().running(site, server) as host:
            host.settle()
            yield host

    def api(self, path, body=None):
        answer = self.request(
            f"/api/{path}?{urlencode({'location[directory]': self.site.cwd})}", body
        )
        return answer["data"] if isinstance(answer, dict) and "data" in answer else answer

    def settle(self):
        """The registries answer at once, even while they are half full."""
        wait_for(lambda: self.api("plugin"), "the plugins")
        seen = [None]

        def is_steady():
            time.sleep(0.15)
            seen.append([self.api(name) for name in ("skill", "agent", "command")])
            return seen[-1] == seen[-2]

        wait_for(is_steady, "the registries")

    def turn(self, agent, calls=(), reply="once", text="hello"):
        """One turn in a new conversation. Gives the subjects that the user was asked about."""
        return self._converse(agent, "prompt", {"text": text}, calls, reply)

    def _converse(self, agent, route, body, calls=(), reply="once"):
        self.server.requests.clear()
        self.server.script[:] = [calls] if calls else []
        model, location = {"providerID": "mock", "id": "mock"}, {"directory": str(self.site.cwd)}
        start = {"title": "test", "agent": agent, "model": model, "location": location}
        self.session, asked = self.api("session", start)["id"], []
        self.api(f"session/{self.session}/{route}", body)

        def is_over():
            # A subagent asks in a session of its own.
            for session in {self.session, *self.api("session/active")}:
                questions = f"session/{session}/permission"
                for question in self.api(questions):
                    asked.extend(question["resources"])
                    self.api(f"{questions}/{question['id']}/reply", {"decision": reply})
            return self.server.requests and not self.api("session/active")

        wait_for(is_over, "the end of the turn")
        return asked

    def skills(self):
        return {
            skill["id"]: {"description": skill.get("description"), "location": skill["path"]}
            for skill in sorted(self.api("skill"), key=lambda skill: skill["id"])
            if not skill["path"].startswith("/builtin/")
        }

    def servers(self):
        """The state of each MCP server, once all have started."""

        def states():
            return {server["name"]: server["status"]["status"] for server in self.api("mcp")}

        wait_for(lambda: "pending" not in states().values(), "the MCP servers")
        return states()

    def command_names(self):
        return {command["name"] for command in self.api("command")} - _BUILT_IN_COMMANDS.keys()

    def commands(self):
        """No route gives a command's agent or template, so each command is run."""
        commands = {}
        for entry in sorted(self.api("command"), key=lambda entry: entry["name"]):
            name, description = entry["name"], entry.get("description")
            if (name, description) not in _BUILT_IN_COMMANDS.items():
                text = self.expansion(name, "")["text"]
                children = [s for s in self.api("session") if s.get("parentID") == self.session]
                agent = (children[0] if children else self.api(f"session/{self.session}"))["agent"]
                commands[name] = {
                    "description": description,
                    "agent": None if agent == "build" else agent,
                }
                if self.expansion(name, "PROBE")["text"] == f"{text}\n\nPROBE":
                    commands[name]["template"] = text.removeprefix(SUBAGENT_LINE)
        return commands

    def expansion(self, command, arguments):
        self._converse("build", "command", {"name": command, "text": arguments})
        texts = self.server.sent("user", request=0)
        return {"text": next(text for text in texts if not text.startswith("<system-reminder>"))}
