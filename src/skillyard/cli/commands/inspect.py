"""Explain one item of any kind. For a skill: where it comes from, its rival
copies, the rule that decides, the rules that this overrides, and each agent's
verdict. For a plugin: the line that enables it, and its parts. If the host
does not load it, look for the file and say why.

examples:
  skillyard inspect deploy --agent explore
  skillyard inspect superpowers
  skillyard inspect reviewer --kind agent
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.item_table import inspection_lines, pin_facts
from skillyard.cli.options import (
    add_kind,
    add_plugins_option,
    add_skill_id,
    context_of,
    heading,
    open_with_plugins,
)
from skillyard.cli.reply import (
    Reply,
    column_titles,
    diagnostic_lines,
    on_one_line,
    styled_effect,
)
from skillyard.core.permissions import STRICTNESS, describe
from skillyard.features.compare import differences
from skillyard.records.inspection import AgentVerdict, Copy, Inspection
from skillyard.records.skills import Skill
from skillyard.workspace import Workspace

_NOT_LOADED = Styled("not loaded", "red")
_MOST_ALIKE = 8
_LOADABLE = {"allow": "yes", "ask": "yes, once the user approves", "deny": "no"}
# What becomes of a copy that differs, by how the host settles the collision.
_FATES = {"race": "may win the race", "listed": "listed too"}


def configure(parser: ArgumentParser) -> None:
    add_skill_id(parser)
    add_kind(parser, "its kind, if several kinds have this id")
    add_plugins_option(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_with_plugins(arguments, console)
    inspection = workspace.inspect(arguments.id, ",".join(arguments.kinds))
    diagnostics = inspection.diagnostics
    if inspection.skill or not inspection.kind:
        diagnostics += tuple(differences(workspace, inspection.id))
    inspection = inspection._replace(diagnostics=diagnostics)
    return Reply(
        context_of(workspace) | inspection._asdict(),
        lambda: _text(inspection, workspace, console),
        diagnostics,
        shows_diagnostics=True,
    )


def _text(inspection: Inspection, workspace: Workspace, console: Console) -> Iterator[Line]:
    skill = inspection.skill
    effects = [item.effect for item in inspection.items]
    verdict = styled_effect(min(effects, key=STRICTNESS.__getitem__)) if effects else _NOT_LOADED
    yield [Styled(inspection.id, "bold"), ": ", verdict, f" ({heading(workspace)})"]
    if skill:
        facts = [(Styled(label, "dim"), fact) for label, fact in _facts(inspection, skill)]
        yield ""
        yield from console.table(facts)
        yield ""
        titles = column_titles("AGENT", "STATE", "LISTED", "RULE")
        yield from console.table([titles, *_agent_rows(inspection.agents)])
    elif inspection.items:
        yield from inspection_lines(inspection, console)
    if inspection.diagnostics:
        yield ""
    for diagnostic in inspection.diagnostics:
        yield from diagnostic_lines(diagnostic)


def _facts(inspection: Inspection, skill: Skill) -> Iterator[tuple[str, str]]:
    yield "Description", on_one_line(skill.description or "(none)")
    yield "File", f"{skill.location} ({skill.scope})"
    if skill.plugin:
        yield "Plugin", skill.plugin
    yield from pin_facts(skill, inspection)
    if inspection.named_by:
        yield "Named by", str(inspection.named_by)
    for copy in inspection.copies:
        yield "Other copy", f"{copy.location} ({_relation(copy, skill)})"
    yield "Listed", _listed(skill)
    yield "Loadable", _loadable(inspection, skill)
    if inspection.explicit:
        yield "Decided by", f"an explicit {skill.effect}: {describe(inspection.rule)}"
    else:
        yield "Decided by", f"no rule matched but {describe(inspection.rule)}"
    for rule in inspection.overridden:
        yield "Overrides", describe(rule)


def _relation(copy: Copy, skill: Skill) -> str:
    if copy.identical:
        return "identical"
    fate = _FATES.get(skill.copies or "", "shadowed")
    return f"differs; {fate}"


def _listed(skill: Skill) -> str:
    if not skill.listed:
        return f"no: {skill.hidden or 'it is denied'}"
    answer = f"yes, about {skill.tokens:,} tokens on every request"
    return f"{answer}; {skill.cut}" if skill.cut else answer


def _loadable(inspection: Inspection, skill: Skill) -> str:
    if skill.effect != "deny" and not inspection.loadable:
        return "not by the model, for the same reason"
    return _LOADABLE[skill.effect]


def _agent_rows(verdicts: Sequence[AgentVerdict]) -> Iterator[list[str | Styled]]:
    """Of many agents with one verdict, the later ones share a row."""
    rows = list(map(_agent_row, verdicts))
    totals = Counter(tuple(verdict) for _, *verdict in rows)
    seen: Counter[tuple[str | Styled, ...]] = Counter()
    for name, *cells in rows:
        verdict = tuple(cells)
        seen[verdict] += 1
        if totals[verdict] <= _MOST_ALIKE or seen[verdict] < _MOST_ALIKE:
            yield [name, *cells]
    for verdict, total in totals.items():
        if total > _MOST_ALIKE:
            yield [f"{total - _MOST_ALIKE + 1:,} more", *verdict]


def _agent_row(verdict: AgentVerdict) -> list[str | Styled]:
    origin = "the host's default"
    if verdict.rule and verdict.explicit:
        origin = f"{verdict.rule.path}:{verdict.rule.line}"
    listed = "yes" if verdict.listed else "no"
    return [verdict.agent, styled_effect(verdict.effect), listed, origin]
