"""Drives the real OpenCode v1."""

import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor

from tests.hosts.drivers.opencode import OpenCode

_BUILT_IN_COMMANDS = {
    "init": "guided AGENTS.md setup",
    "review": "review changes [commit|branch|pr], defaults to uncommitted",
}


class V1(OpenCode):
    ID = "name"
    DELEGATE = "task"

    @staticmethod
    def serve_options():
        with socket.create_server(("127.0.0.1", 0)) as listener:
            address = listener.getsockname()
            with socket.create_connection(address):
                # Closing this end first leaves the port in TIME_WAIT: the host can bind it,
                # but the system gives it to no other test while the host starts.
                listener.accept()[0].close()
        return ["--print-logs", f"--port={address[1]}"]

    def turn(self, agent, calls=(), reply="once", text="hello"):
        """One turn in a new conversation. Gives the subjects that the user was asked about."""
        model = {"providerID": "mock", "modelID": "mock"}
        body = {"agent": agent, "model": model, "parts": [{"type": "text", "text": text}]}
        return self._converse("message", body, calls, reply)

    def _converse(self, route, body, calls=(), reply="once"):
        self.server.requests.clear()
        self.server.script[:] = [calls] if calls else []
        session, asked = self.request("/session", {"title": "test"})["id"], []
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(self.request, f"/session/{session}/{route}", body)
            while calls and not running.done():
                time.sleep(0.05)
                for question in self.request("/permission"):
                    asked += question["patterns"]
                    self.request(f"/permission/{question['id']}/reply", {"reply": reply})
            running.result()
        return asked

    def skills(self):
        """Files that share a name are read in a race, so each of them may be the winner."""
        found = [skill for skill in self.request("/skill") if skill["location"] != "<built-in>"]
        logged = r'(?m)duplicate skill name.* existing="?(/.+?)"? duplicate="?(.+?)"?$'
        pairs = [set(pair) for pair in re.findall(logged, self.log.read_text(errors="replace"))]
        skills = {}
        for skill in sorted(found, key=lambda skill: skill["name"]):
            rivals = {skill["location"]}
            for pair in reversed(pairs):
                rivals |= pair if pair & rivals else set()
            alone = {"description": skill.get("description"), "location": skill["location"]}
            skills[skill["name"]] = (
                {"location_any_of": sorted(rivals)} if len(rivals) > 1 else alone
            )
        return skills

    def servers(self):
        """The state of each MCP server, once all have started."""
        return {name: server["status"] for name, server in self.request("/mcp").items()}

    def command_names(self):
        """Those of the user's commands that are not skills."""
        commands = self.request("/command")
        return {c["name"] for c in commands if c["source"] != "skill"} - _BUILT_IN_COMMANDS.keys()

    def commands(self):
        own = self.skills()
        return {
            item["name"]: {key: item.get(key) for key in ("description", "agent", "template")}
            for item in sorted(self.request("/command"), key=lambda item: item["name"])
            if (item["name"], item.get("description")) not in _BUILT_IN_COMMANDS.items()
            and (item["source"] != "skill" or item["name"] in own)
        }

    def expansion(self, command, arguments):
        self._converse(
            "command", {"command": command, "arguments": arguments, "model": "mock/mock"}
        )
        content = next(m for m in self.server.requests[0]["messages"] if m["role"] == "user")[
            "content"
        ]
        text, *attached = [content] if isinstance(content, str) else [p["text"] for p in content]
        return {"text": text, **({"attached": attached} if attached else {})}
