"""OpenCode's agents as items, and what one agent is told of the others."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from skillyard.core.config.reader import ConfigReader
from skillyard.core.permissions import Gate, Permissions
from skillyard.errors import FileError, Place
from skillyard.formats.tree import shown, substituted
from skillyard.records.items import Item
from skillyard.records.offers import Cause, Offer
from skillyard.records.rules import Agent, Rule

# The host's own prompt lists these, with descriptions of its own.
_BUILT_IN_SUBAGENTS = ("general", "explore")


class Delegation(NamedTuple):
    """How a version tells the model of its subagents."""

    # The tool that starts one, as rules name it.
    action: str
    # What the model reads about one that has no description.
    undescribed: str
    lists_hidden: bool


class Absent(NamedTuple):
    """An agent that is written down, and that the host does not register."""

    name: str
    place: Place
    offer: Offer

    @classmethod
    def disabled(cls, name: str, place: Place, key: str, switch: Place) -> "Absent":
        return cls(shown(name), place, Offer.off(Cause(f"`{key}` switches it off", switch)))

    @classmethod
    def dropped(cls, name: str, place: Place, error: FileError) -> "Absent":
        cause = Cause.of(error)
        return cls(shown(name), place, Offer.dropped(cause))


def agent_items(
    reader: ConfigReader,
    agents: Mapping[str, Agent],
    descriptions: Mapping[str, str],
    absent: Iterable[Absent],
) -> Iterator[Item]:
    for name, agent in agents.items():
        # The built-in agents that write titles and summaries are the host's own business.
        if agent.place.path or not agent.hidden:
            yield _item(reader, name, agent)._replace(description=descriptions.get(name))
    # Where an entry is dropped and another stands, the config's diagnostics name the fault.
    latest = {entry.name: entry for entry in absent if entry.name not in agents}
    for name, place, offer in latest.values():
        yield _item(reader, name, Agent([], place=place))._replace(offer=offer)


def agent_offer(item: Item, caller: str, permissions: Permissions, delegation: Delegation) -> Offer:
    """An agent's line in the caller's list of subagents, and its prompt if it is the caller."""
    agent = permissions.agents[item.id]
    if agent.mode == "primary":
        offer = Offer(cause=Cause("it is a primary agent, which only the user can pick"))
    elif agent.hidden and not delegation.lists_hidden:
        offer = Offer(cause=Cause("it is `hidden`"))
    else:
        gate = Gate(permissions.agents[caller].rules, delegation.action, permissions.veto)
        offer = _under_rules(item, gate, delegation)
    if item.id == caller and agent.prompt:
        line = offer.entry or ""
        return offer._replace(entry=substituted(line + agent.prompt, line + shown(agent.prompt)))
    return offer


def denial(rule: Rule) -> Cause:
    subject = shown(rule.action)
    if rule.pattern != "*":
        subject += f" {shown(rule.pattern)}"
    kind = {"builtin": "host's built-in rule", "policy": "policy"}.get(rule.level, "rule")
    return Cause(f"the {kind} `{subject}: deny` holds it back", rule.place)


def _under_rules(item: Item, gate: Gate, delegation: Delegation) -> Offer:
    decision = gate.decide(item.id)
    cause = denial(decision.rule) if decision.effect == "deny" and decision.rule else None
    if not gate.offers(item.id):
        return Offer("deny", cause=cause)
    return Offer(decision.effect, True, _entry(item, delegation), cause)


def _entry(item: Item, delegation: Delegation) -> str:
    if item.description is not None:
        return f"\n- {item.id}: {item.description}"
    return "" if item.id in _BUILT_IN_SUBAGENTS else f"\n- {item.id}: {delegation.undescribed}"


def _item(reader: ConfigReader, name: str, agent: Agent) -> Item:
    path = agent.place.path
    files = (path,) if path and path.endswith(".md") else ()
    return Item("agent", name, agent.place, reader.project_folder(agent.place), agent, files)
