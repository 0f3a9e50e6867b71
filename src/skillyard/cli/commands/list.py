"""Show the set-up by origin, then each skill's state for the agent, its scope, and
the estimated tokens that it adds to every request. Then show each file that the
host drops, with the fix. With --kind or a pattern, show those items alone.

examples:
  skillyard list --agent plan
  skillyard list --kind plugin --kind mcp
  skillyard list 'seo*' --json
  skillyard list --all-hosts
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator

from skillyard.cli.completeness import incomplete_lines
from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import (
    add_all_hosts,
    add_kind,
    add_plugins_option,
    context_of,
    heading,
    open_with_plugins,
)
from skillyard.cli.reply import (
    Reply,
    column_titles,
    diagnostic_lines,
    grouped,
    pinned_from,
    plural,
    styled_effect,
)
from skillyard.cli.summary import summary_lines
from skillyard.core.lookup import Selection, kinds_named
from skillyard.errors import Diagnostic
from skillyard.features.origins import origins
from skillyard.features.overview import Overview, overview
from skillyard.formats.printable import first_few
from skillyard.records.items import NOUNS, ItemInfo
from skillyard.records.skills import Skill
from skillyard.workspace import Workspace

_COLUMNS = column_titles("SKILL", "STATE", "SCOPE", "TOKENS", "NOTE")
_FOOTER = "`skillyard inspect ID` gives the reasons, and `list --kind all` every item."
# A note that this many skills share is said once, above the table.
_COMMON = 10
_REASONS_SHOWN = 3
_NAMES_SHOWN = 3
_COPIES = {
    "identical": "{} identical copies",
    "shadowed": "{} copies differ; this one wins",
    "listed": "{} copies differ, and the host lists them all",
    "race": "{} copies differ, and the host picks one in a race",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("pattern", metavar="PATTERN", nargs="?", help="only these ids or plugins")
    add_kind(parser, f"{', '.join(NOUNS)}, or all")
    add_all_hosts(parser, "a table of items by installed host")
    add_plugins_option(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    selection = Selection(kinds_named(arguments.kinds), arguments.pattern)
    workspace = open_with_plugins(arguments, console)
    if arguments.all_hosts:
        from skillyard.cli.comparison import compared_reply

        return compared_reply(workspace, selection, console)
    whole = overview(workspace)
    skills = workspace.skills()
    items = whole.items
    if selection.is_narrow:
        skills = [skill for skill in skills if selection.takes_id(skill.id, skill.plugin)]
        items = [item for item in items if selection.takes(item.kind, item.id, item.plugin)]

    def text() -> Iterator[Line]:
        if selection.is_narrow:
            yield from _selected(workspace, items, whole, console)
        else:
            yield from summary_lines(workspace, whole, console)
            yield from _skills(workspace, skills, console)
            yield from _withheld(workspace, items)
        yield from _problems(workspace, whole.diagnostics, selection)
        yield Styled(_FOOTER, "dim")

    fields = {**context_of(workspace), **whole._asdict(), "items": items, "skills": skills}
    return Reply(fields, text, whole.diagnostics, shows_diagnostics=True)


def _selected(
    workspace: Workspace, items: list[ItemInfo], whole: Overview, console: Console
) -> Iterator[Line]:
    from skillyard.cli.item_table import item_table

    brought = {origin.plugin: origin for origin in origins(whole.items)}
    plugins = {item.id for item in items if item.kind == "plugin"}
    tokens = sum(
        item.tokens or 0 for item in items if item.kind != "plugin" and item.plugin not in plugins
    )
    tokens += sum(brought[id].tokens for id in plugins)
    share = f"about {tokens:,} of the {whole.tokens:,} tokens on every request"
    yield [Styled(f"{heading(workspace)}: ", "bold"), f"{plural(len(items), 'item')}, {share}"]
    yield from incomplete_lines(whole.diagnostics)
    if items:
        yield ""
        yield from item_table(items, console, brought)
    yield ""


def _skills(workspace: Workspace, skills: list[Skill], console: Console) -> Iterator[Line]:
    own = [skill for skill in skills if not skill.builtin]
    yield ""
    yield _count(own)
    if own and (remark := workspace.view.setup.catalog.remark):
        yield f"{remark}."
    cuts = Counter(skill.cut for skill in own if skill.cut)
    common_cut = next((cut for cut, count in cuts.most_common(1) if count >= _COMMON), None)
    if common_cut:
        yield f"For each of the {cuts[common_cut]:,} marked `cut`, {common_cut}."
    if own:
        rows = [_row(workspace, skill, common_cut) for skill in own]
        yield ""
        yield from console.table([_COLUMNS, *rows], right=[3])
    yield ""
    if built_in := [skill.id for skill in skills if skill.builtin and skill.listed]:
        yield Styled(f"Built into the host: {', '.join(built_in)}", "dim")


def _withheld(workspace: Workspace, items: list[ItemInfo]) -> Iterator[Line]:
    """What the tables leave out: items that are off, and instructions if none is sent."""
    by_reason: dict[str, list[ItemInfo]] = {}
    for item in items:
        is_in_a_table = item.kind in ("skill", "plugin") or item.plugin
        if item.effect == "deny" and item.note and item.scope != "builtin" and not is_in_a_table:
            by_reason.setdefault(item.note, []).append(item)
    for reason, alike in list(by_reason.items())[:_REASONS_SHOWN]:
        names = [f"{item.kind} {item.id}" for item in alike]
        yield [Styled("Off: ", "yellow"), f"{first_few(names, _NAMES_SHOWN)}: {reason}"]
    if rest := sum(map(len, list(by_reason.values())[_REASONS_SHOWN:])):
        yield [Styled("Off: ", "yellow"), plural(rest, "more item")]
    if not any(item.kind == "instruction" and item.scope == "project" for item in items):
        for note in workspace.view.instructions.notes:
            if note.code == "instruction_skipped":
                yield from diagnostic_lines(note)


def _problems(
    workspace: Workspace, diagnostics: list[Diagnostic], selection: Selection
) -> Iterator[Line]:
    """An error that keeps a skill's file from loading is labelled as such."""
    problems = [found for found in diagnostics if not found.is_gap]
    if not problems:
        return
    registry = workspace.view.registry
    loaded = {file.location for file in registry.files}
    about_skill_files = set(registry.diagnostics)
    if selection.kinds and {"skill", "command"}.isdisjoint(selection.kinds):
        problems = [found for found in problems if found not in about_skill_files]
    for found, *alike in grouped(problems):
        is_dropped = found in about_skill_files and found.path not in loaded
        label = "Not loaded" if is_dropped and found.severity == "error" else None
        yield from diagnostic_lines(found, label, alike)


def _count(skills: list[Skill]) -> str:
    if not skills:
        return "No skills found."
    listed = sum(skill.listed for skill in skills)
    verb = "reaches" if listed == 1 or len(skills) == 1 else "reach"
    return f"{listed:,} of {plural(len(skills), 'skill')} {verb} the model."


def _row(workspace: Workspace, skill: Skill, common_cut: str | None) -> list[str | Styled]:
    tokens = f"{skill.tokens:,}" if skill.listed else "-"
    notes = Styled("; ".join(_notes(workspace, skill, common_cut)), "dim")
    return [skill.id, styled_effect(skill.effect), skill.scope, tokens, notes]


def _notes(workspace: Workspace, skill: Skill, common_cut: str | None) -> Iterator[str]:
    if skill.effect != "allow":
        rule = workspace.view.gate(workspace.agent).decide(skill.id, file=skill.location).rule
        yield f"{rule.path}:{rule.line}" if rule and rule.path else "the host's default"
    if skill.hidden:
        yield f"not listed: {skill.hidden}"
    if skill.cut:
        yield "cut" if skill.cut == common_cut else skill.cut
    if skill.copies and skill.effect != "deny":
        yield _COPIES[skill.copies].format(len(skill.rivals) + 1)
    if pinned := pinned_from(skill):
        yield pinned
