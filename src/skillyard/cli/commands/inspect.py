"""Explain one skill: where it comes from, its rival copies, the rule that decides,
the rules that this overrides, and each agent's verdict. If the host does not
load it, look for the file and say why.

examples:
  skillyard inspect deploy
  skillyard inspect deploy --agent explore
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import (
    add_plugins_option,
    add_skill_id,
    context_of,
    heading,
    open_with_plugins,
)
from skillyard.cli.reply import EFFECT_STYLES, Reply, diagnostic_lines
from skillyard.core.permissions import describe
from skillyard.features.compare import differences
from skillyard.records.skills import Inspection, Skill

_LOADABLE = {"allow": "yes", "ask": "yes, once the user approves", "deny": "no"}


def configure(parser: ArgumentParser) -> None:
    add_skill_id(parser)
    add_plugins_option(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_with_plugins(arguments, console)
    found = workspace.inspect(arguments.id)
    found = found._replace(diagnostics=(*found.diagnostics, *differences(workspace, found.id)))

    def text() -> Iterator[Line]:
        effect = found.skill.effect if found.skill else "not loaded"
        verdict = Styled(effect, EFFECT_STYLES.get(effect, "red"))
        yield [Styled(found.id, "bold"), ": ", verdict, f" ({heading(workspace)})"]
        if found.skill:
            facts = _facts(found, found.skill)
            yield from ["", *console.table([(Styled(k, "dim"), v) for k, v in facts])]
            yield from ["", *console.table(list(_agents(found)))]
        if found.diagnostics:
            yield ""
        for diagnostic in found.diagnostics:
            yield from diagnostic_lines(diagnostic)

    fields = {**context_of(workspace), **found._asdict()}
    return Reply(fields, text, found.diagnostics, shows_diagnostics=True)


def _facts(found: Inspection, skill: Skill) -> Iterator[tuple[str, str]]:
    yield "Description", " ".join((skill.description or "(none)").split())
    yield "File", f"{skill.location} ({skill.scope})"
    if found.named_by:
        yield "Named by", str(found.named_by)
    for copy in found.copies:
        relation = {"race": "may win the race", "listed": "listed too"}.get(
            skill.copies or "", "shadowed"
        )
        yield (
            "Other copy",
            f"{copy.location} ({'identical' if copy.identical else f'differs; {relation}'})",
        )
    listed = f"yes, about {skill.tokens:,} tokens on every request" + f"; {skill.cut}" * bool(
        skill.cut
    )
    yield "Listed", listed if skill.listed else f"no: {skill.hidden or 'it is denied'}"
    yield "Loadable", _LOADABLE[skill.effect]
    if found.explicit:
        yield "Decided by", f"an explicit {skill.effect}: {describe(found.rule)}"
    else:
        yield "Decided by", f"no rule matched but {describe(found.rule)}"
    for rule in found.overridden:
        yield "Overrides", describe(rule)


def _agents(found: Inspection) -> Iterator[list[str | Styled]]:
    yield [Styled(title, "bold") for title in ("AGENT", "STATE", "LISTED", "RULE")]
    for agent, effect, listed, explicit, rule in found.agents:
        origin = f"{rule.path}:{rule.line}" if rule and explicit else "the host's default"
        yield [agent, Styled(effect, EFFECT_STYLES[effect]), "yes" if listed else "no", origin]
