"""Switching skills in OpenCode v2, and connecting to it."""

import os
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress

from skillyard.core.config.owned_rules import Slot
from skillyard.errors import SkillyardError
from skillyard.hosts.installed import installed
from skillyard.hosts.opencode.switch import (
    OpenCodeSwitch,
    keys_of,
    native_slot,
    project_files,
    v1_slots,
)
from skillyard.hosts.opencode_v2.layout import JSON_NAMES, Layout
from skillyard.records.control import Draft, HostRun, Question
from skillyard.records.rules import Effect, Rule
from skillyard.records.transcript import Transcript
from skillyard.system.environment import Environment

_V1_SPELLINGS = {"permission", "tools", "agent", "mode", "command", "provider", "plugin"}
_SECONDS_TO_NOTICE, _SECONDS_TO_LOAD = 3, 20


class V2Switch(OpenCodeSwitch):
    def global_folder(self, environment: Environment) -> str:
        return Layout(environment).global_folder

    def files(self, environment: Environment, *, project: bool) -> list[str]:
        if project:
            return project_files(environment, JSON_NAMES)
        return [os.path.join(self.global_folder(environment), name) for name in JSON_NAMES]

    def slots(
        self,
        draft: Draft,
        drafts: Sequence[Draft],
        id: str,
        effect: Effect,
        environment: Environment,
    ) -> list[Slot]:
        """`permissions` stops v1 from starting, so that key is added only where v1 has no part."""
        native, shared = [native_slot(id, effect)], v1_slots(id, effect)
        if "permissions" in keys_of(draft):
            return shared + native if _may_have_v1(environment) else native
        is_v1_shaped = any(keys_of(other) & _V1_SPELLINGS for other in drafts)
        return shared if is_v1_shaped or _may_have_v1(environment) else native

    def drive(self, host_run: HostRun, environment: Environment) -> Transcript:
        from skillyard.hosts.opencode.driving import drive, extra_rules

        return drive(host_run, environment, extra_rules(host_run, "shell"), ["--standalone"])

    def read_back(self, question: Question, environment: Environment) -> Generator[Sequence[Rule]]:
        from skillyard.hosts.opencode.asking import ask, private, private_server

        program, agent, *_ = question
        # Any other question would start the service and leave it running.
        if "://" in ask(program, ["service", "status"], environment):
            yield from _polled(program, environment, agent, _SECONDS_TO_NOTICE)
            ask(program, ["reload"], environment)
            yield from _polled(program, environment, agent, _SECONDS_TO_LOAD)
        else:
            with private_server(program, own := private(environment)) as url:
                yield from _polled(program, own, agent, _SECONDS_TO_LOAD, "--server", url)


def _polled(
    program: str, environment: Environment, agent: str, seconds: float, *server: str
) -> Iterator[list[Rule]]:
    from skillyard.hosts.opencode.asking import ask_json

    where = ["--param", f"agentID={agent}", "--param", f"location[directory]={environment.cwd}"]
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        # While it loads, it answers with an error or without the rules that always come last.
        with suppress(SkillyardError):
            found = ask_json(program, ["api", "agent.get", *server, *where], environment)["data"]
            rules = [Rule(r["action"], r["resource"], r["effect"]) for r in found["permissions"]]
            if any(rule.action == "browser" for rule in rules):
                yield rules
        time.sleep(0.1)


def _may_have_v1(environment: Environment) -> bool:
    found = dict.fromkeys(
        os.path.realpath(path) for id, path in installed(environment) if id == "opencode-v2"
    )
    others = [path for id, path in installed(environment) if id in (None, "opencode-v1", "v3code")]
    # The install script puts the program here, which is not on every process's PATH.
    usual = os.path.realpath(os.path.join(environment.home, ".opencode", "bin", "opencode"))
    return bool(others) or (os.path.exists(usual) and usual not in found)


SWITCH = V2Switch()
