"""Asks the real Gemini CLI what it has on. No request goes to a real model."""

import re
from collections.abc import Iterator, Sequence

from skillyard.errors import SkillyardError
from skillyard.hosts.shared import headless
from skillyard.records.items import Item, Kind
from skillyard.records.measuring import Probe
from skillyard.records.rules import Rule
from skillyard.records.running import Question, States
from skillyard.system.environment import Environment

# For the folders that Skillyard makes.
TRUSTING = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
_COLOUR = r"\x1b\[[\d;]*m"
_SKILL_LINE = r"(?m)^(.*) \[(Enabled|Disabled)\]"
# ○ tracker (from kit): npx tracker (stdio) - Disabled
_SERVER_LINE = r"(?ms)^\S+ {name}(?: \(from [^)]*\))?: .*? \(\w+\) - (?P<status>\w+)[^\n]*$"


def skill_rules(question: Question, environment: Environment) -> list[Rule]:
    environment = _trusted_if_ours(environment)
    with headless.stand_ins(environment, ".agents/skills", question.skills):
        listing = _listing(question, environment, "skills", "list", "--all")
    found = re.findall(_SKILL_LINE, listing)
    return headless.as_rules({id: state == "Enabled" for id, state in found})


def states(question: Question, items: Sequence[Item], environment: Environment) -> States:
    environment = _trusted_if_ours(environment)
    known: dict[tuple[Kind, str], bool] = {}
    for kind, ask in (("plugin", _extensions), ("mcp", _servers), ("agent", _agents)):
        if asked := [item for item in items if item.kind == kind]:
            are_on = dict(ask(question, [item.id for item in asked], environment))
            known |= {(item.kind, item.id): are_on[item.id] for item in asked if item.id in are_on}
    return known


def _trusted_if_ours(environment: Environment) -> Environment:
    return environment.with_variables(TRUSTING) if headless.is_neutral(environment) else environment


def _listing(question: Question, environment: Environment, *words: str) -> str:
    return re.sub(_COLOUR, "", headless.output_of([question.program, *words], environment))


def _extensions(
    question: Question, ids: Sequence[str], environment: Environment
) -> Iterator[tuple[str, bool]]:
    command = [question.program, "extensions", "list", "--output-format=json"]
    for extension in headless.json_of(command, environment):
        yield extension["name"], extension["isActive"]


def _servers(
    question: Question, ids: Sequence[str], environment: Environment
) -> Iterator[tuple[str, bool]]:
    listing = _listing(question, environment, "mcp", "list")
    for id in ids:
        if line := re.search(_SERVER_LINE.format(name=re.escape(id)), listing):
            yield id, line["status"] not in ("Disabled", "Blocked")


def _agents(
    question: Question, ids: Sequence[str], environment: Environment
) -> Iterator[tuple[str, bool]]:
    """No command lists the subagents, so they are read from a request to a stand-in model."""
    from skillyard.hosts.gemini.measuring import started

    probe = Probe(question.program, question.agent, None, (), (), headless.ANSWER_SECONDS)
    try:
        with started(probe, environment) as host:
            prompt = host.request().text
    except SkillyardError as error:
        if error.code != "cannot_measure":
            raise
        return
    for id in ids:
        yield id, f"\n- {id} -> " in prompt
