"""Show each skill's state for the agent, its scope, and the estimated tokens that
it adds to every request. Then show each file that the host drops, with the fix.

examples:
  skillyard list --agent plan
  skillyard list --host opencode-v2 --json
  skillyard list --all-hosts
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import (
    add_all_hosts,
    add_plugins_option,
    context_of,
    heading,
    open_with_plugins,
)
from skillyard.cli.reply import (
    Reply,
    column_titles,
    diagnostic_lines,
    plural,
    styled_effect,
)
from skillyard.errors import Diagnostic
from skillyard.features.overview import overview
from skillyard.records.skills import Skill
from skillyard.workspace import Workspace

_COLUMNS = column_titles("SKILL", "STATE", "SCOPE", "TOKENS", "NOTE")
_COPIES = {
    "identical": "{} identical copies",
    "shadowed": "{} copies differ; this one wins",
    "listed": "{} copies differ, and the host lists them all",
    "race": "{} copies differ, and the host picks one in a race",
}


def configure(parser: ArgumentParser) -> None:
    add_all_hosts(parser, "a table of skills by installed host")
    add_plugins_option(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_with_plugins(arguments, console)
    if arguments.all_hosts:
        from skillyard.cli.comparison import compared_reply

        return compared_reply(workspace, console)
    skills = workspace.skills()
    whole = overview(workspace)
    diagnostics = whole.diagnostics
    return Reply(
        {**context_of(workspace), **whole._asdict(), "skills": skills},
        lambda: _text(workspace, skills, diagnostics, console),
        diagnostics,
        shows_diagnostics=True,
    )


def _text(
    workspace: Workspace, skills: list[Skill], diagnostics: list[Diagnostic], console: Console
) -> Iterator[Line]:
    own = [skill for skill in skills if not skill.builtin]
    yield [Styled(f"{heading(workspace)}: ", "bold"), _summary(own)]
    if own:
        rows = [_row(workspace, skill) for skill in own]
        yield ""
        yield from console.table([_COLUMNS, *rows], right=[3])
    yield ""
    built_in = [skill for skill in skills if skill.builtin and skill.listed]
    if built_in:
        names = ", ".join(skill.id for skill in built_in)
        tokens = sum(skill.tokens for skill in built_in)
        yield Styled(f"Built into the host: {names} (about {tokens} more tokens)", "dim")
    if diagnostics:
        yield from _problems(workspace, own, diagnostics)
    yield Styled("Run `skillyard inspect SKILL` for the reasons, loaded or not.", "dim")


def _problems(
    workspace: Workspace, skills: list[Skill], diagnostics: list[Diagnostic]
) -> Iterator[Line]:
    """Each diagnostic. An error that keeps a skill's file from loading is labelled as such."""
    loaded = {skill.location for skill in skills}
    about_skill_files = set(workspace.view.registry.diagnostics)
    for found in diagnostics:
        is_dropped = found in about_skill_files and found.path not in loaded
        label = "Not loaded" if is_dropped and found.severity == "error" else None
        yield from diagnostic_lines(found, label)


def _summary(skills: list[Skill]) -> str:
    if not skills:
        return "no skills found"
    listed = sum(skill.listed for skill in skills)
    tokens = sum(skill.tokens for skill in skills)
    verb = "reaches" if listed == 1 or len(skills) == 1 else "reach"
    counted = f"{listed:,} of {plural(len(skills), 'skill')} {verb}"
    return f"{counted} the model, about {tokens:,} tokens on every request"


def _row(workspace: Workspace, skill: Skill) -> list[str | Styled]:
    tokens = f"{skill.tokens:,}" if skill.listed else "-"
    notes = Styled("; ".join(_notes(workspace, skill)), "dim")
    return [skill.id, styled_effect(skill.effect), skill.scope, tokens, notes]


def _notes(workspace: Workspace, skill: Skill) -> Iterator[str]:
    if skill.effect != "allow":
        rule = workspace.view.gate(workspace.agent).decide(skill.id).rule
        yield f"{rule.path}:{rule.line}" if rule and rule.path else "the host's default"
    if skill.hidden:
        yield f"not listed: {skill.hidden}"
    if skill.cut:
        yield skill.cut
    if skill.copies:
        yield _COPIES[skill.copies].format(len(skill.rivals) + 1)
