"""Gives each real host hooks, servers and plugins, and gets its request without Skillyard."""

import json
import subprocess
from contextlib import contextmanager

from tests.hosts.drivers.claude_code import ClaudeCode
from tests.hosts.drivers.codex import Codex
from tests.hosts.drivers.gemini import Gemini
from tests.hosts.drivers.opencode import TIMEOUT, wait_for
from tests.hosts.drivers.v1 import V1
from tests.hosts.drivers.v2 import V2
from tests.hosts.install import installed
from tests.support.parts import write_marketplace, write_plugin


def request_size(value):
    """The characters of every string value but ids, where a tool counts as its compact JSON."""
    if isinstance(value, list):
        return sum(map(request_size, value))
    if not isinstance(value, dict):
        return len(value) if isinstance(value, str) else 0
    rest = {key: entry for key, entry in value.items() if key not in ("tools", "id")}
    tools = json.dumps(value.get("tools", []), separators=(",", ":"), ensure_ascii=False)
    return len(tools) + request_size(list(rest.values())) - len("[]")


def slow(entry, seconds):
    script = f'sleep {seconds}; exec "$@"'
    return {"command": "sh", "args": ["-c", script, "sh", entry["command"], *entry["args"]]}


def joined(*files):
    """One hook file with the hooks of several."""
    events = {}
    for file in files:
        for event, groups in file["hooks"].items():
            events.setdefault(event, []).extend(groups)
    return {"hooks": events}


class SetUp:
    """The site's PATH has the host itself, with nothing that points it at a scripted model."""

    def __init__(self, site, server):
        self.site = site
        self.server = server
        site.host = self.id
        site.link(f"/programs/{self.program}", installed(self.id))
        site.offer("node", "git", "rg")
        site.env |= {"SKILLYARD_TRUST": "1", "npm_config_offline": "true"}

    def run(self, *words, **variables):
        subprocess.run(
            [installed(self.id), *map(str, words)],
            cwd=self.site.cwd,
            env=self.site.env | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT,
            check=True,
        )

    def merge(self, name, content):
        path = self.site.path(name)
        self.site.write(name, (json.loads(path.read_text()) if path.exists() else {}) | content)

    @contextmanager
    def driven(self, driver):
        """The host, set up for the scripted model for as long as the block lasts."""
        own = dict(self.site.env)
        try:
            yield driver(self.site, self.server).offer()
        finally:
            self.site.env = own

    def first_request(self, driver, *options, **variables):
        """An ordinary run, which leaves its usual files in the home folder."""
        with self.driven(driver) as host:
            host.arguments = (*options, *host.arguments)
            self.site.env |= variables
            return host.turn()[0]

    def write_kit(self, hook_file, servers):
        folder = write_plugin(self.site, "/market/plugins/kit", "kit", skills=["review"])
        self.site.write(folder / "hooks/hooks.json", hook_file)
        self.site.write(folder / ".mcp.json", {"mcpServers": servers})
        return write_marketplace(self.site, "/market", "market", ["kit"])


class ClaudeSetUp(SetUp):
    id = "claude-code"
    program = "claude"
    prompt_event = "UserPromptSubmit"

    def add_hooks(self, file):
        self.merge("~/.claude/settings.json", file)

    def add_servers(self, servers):
        self.merge("~/.claude.json", {"mcpServers": servers})

    def add_plugin(self, hook_file, servers):
        self.run("plugin", "marketplace", "add", self.write_kit(hook_file, servers))
        self.run("plugin", "install", "kit@market")

    def request(self):
        return self.first_request(ClaudeCode, CLAUDE_CODE_MCP_STARTUP_WAIT_MS="60000")


class CodexSetUp(SetUp):
    id = "codex"
    program = "codex"
    prompt_event = "UserPromptSubmit"

    def append(self, text):
        path = self.site.path("~/.codex/config.toml")
        self.site.write(path, (path.read_text() if path.exists() else "") + text)

    def add_hooks(self, file):
        self.site.write("~/.codex/hooks.json", file)
        self.trust_hooks()

    def add_servers(self, servers):
        for name, entry in servers.items():
            lines = [f"{key} = {json.dumps(value)}\n" for key, value in entry.items()]
            self.append(f"[mcp_servers.{name}]\n{''.join(lines)}")

    def add_plugin(self, hook_file, servers):
        self.run("plugin", "marketplace", "add", self.write_kit(hook_file, servers))
        self.run("plugin", "add", "kit@market")
        self.trust_hooks()

    def trust_hooks(self):
        with self.driven(Codex) as host:
            host.trust_hooks(host.hooks())

    def request(self):
        return self.first_request(Codex, "--config=mcp_optional_startup_grace_ms=60000")


class GeminiSetUp(SetUp):
    id = "gemini"
    program = "gemini"
    prompt_event = "BeforeAgent"

    def __init__(self, site, server):
        super().__init__(site, server)
        site.write("~/.gemini/trustedFolders.json", {str(site.root): "TRUST_FOLDER"})
        site.env["GEMINI_MODEL"] = "gemini-2.5-pro"

    def add_hooks(self, file):
        self.merge("~/.gemini/settings.json", file)

    def add_servers(self, servers):
        self.merge("~/.gemini/settings.json", {"mcpServers": servers})

    def add_plugin(self, hook_file, servers):
        manifest = {"name": "kit", "version": "1.0.0", "mcpServers": servers}
        folder = self.site.write("/kit/gemini-extension.json", manifest).parent
        self.site.write(folder / "hooks/hooks.json", hook_file)
        self.site.skill("review", root="/kit/skills")
        self.run("extensions", "install", folder, "--consent")

    def request(self):
        return self.first_request(Gemini, "--yolo")


class OpenCodeSetUp(SetUp):
    program = "opencode"
    config = "~/.config/opencode/opencode.json"

    def __init__(self, site, server):
        super().__init__(site, server)
        self.merge(self.config, {"model": "mock/mock"})

    def add_servers(self, servers):
        entries = {
            name: {"type": "local", "command": [entry["command"], *entry["args"]]}
            for name, entry in servers.items()
        }
        self.merge(self.config, {"mcp": entries})

    def add_code(self, name, text, skills=None):
        """A plugin for both versions, which adds to the prompt, and in v1 a folder of skills."""
        self.site.write(
            f"~/.config/opencode/plugins/{name}.js",
            f"""const text = {json.dumps(text)}
export default {{
  id: "{name}",
  server: async () => ({{
    "experimental.chat.system.transform": async (_, output) => {{ output.system.push(text) }},
    config: async (config) => {{ config.skills = {{ paths: {json.dumps(skills or [])} }} }},
  }}),
  setup: (ctx) => ctx.session.hook("context", ({{ system }}) => {{ system[0].text += text }}),
}}
""",
        )

    def request(self):
        with self.driver.running(self.site, self.server) as host:
            self.await_servers(host)
            host.turn("build")
        return self.server.requests[0]


class V1SetUp(OpenCodeSetUp):
    id = "opencode-v1"
    driver = V1

    def await_servers(self, host):
        host.request("/mcp")


class V2SetUp(OpenCodeSetUp):
    id = "opencode-v2"
    driver = V2

    def await_servers(self, host):
        wait_for(lambda: "pending" not in json.dumps(host.api("mcp")), "the servers")
        host.settle()


WITH_HOOKS = [ClaudeSetUp, CodexSetUp, GeminiSetUp]
WITH_CODE = [V1SetUp, V2SetUp]
