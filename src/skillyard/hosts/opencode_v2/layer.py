"""OpenCode v2 keeps its layers of config as a list, and each feature goes through them in turn."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillyard.errors import Place
from skillyard.formats.tree import Map
from skillyard.hosts.opencode.agents import Absent
from skillyard.hosts.opencode.plugins import Code
from skillyard.records.commands import Command
from skillyard.records.rules import Agent, Rule


class Layer(NamedTuple):
    """An agent is None where the layer disables it. `absent` has those, and the dropped ones."""

    rules: Sequence[Rule] = ()
    policies: Sequence[Rule] = ()
    agents: Mapping[str, Agent | None] = {}
    descriptions: Mapping[str, str] = {}
    absent: Sequence[Absent] = ()
    commands: Mapping[str, Command] = {}
    skills: Sequence[tuple[str, Place]] = ()
    instructions: Sequence[tuple[str, Place]] = ()
    code: Sequence[Code] = ()
    settings: Map = Map()
