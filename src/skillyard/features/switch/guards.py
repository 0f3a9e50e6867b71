"""Guards: the rules that hold a new or changed skill back, and that come and go with it."""

import os
from collections.abc import Iterable, Iterator

from skillyard.core.changes.preview import Impact
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.switch.item_rules import id_at, put_for_item, take_for_item
from skillyard.features.switch.ledger import Ledger
from skillyard.features.switch.rules import Rules
from skillyard.hosts import CHECKED_HOSTS, get_host
from skillyard.records.skills import SKILL_FILE
from skillyard.workspace import Workspace

_GUARD = {"guard": True}


def guard(
    workspace: Workspace, ledger: Ledger, locations: Iterable[str], *, globally: bool
) -> None:
    """Make the host ask before it loads these skill files or, if it cannot ask, leave them off."""
    rules = _rules_for_guards(workspace, ledger, globally=globally)
    effect = rules.editor.effects[0]
    view = rules.view()
    realpath = view.environment.files.realpath
    ids = {realpath(file.location): file.id for file in view.local_registry.files}
    for location in locations:
        registered = ids.get(realpath(location))
        id = registered or id_at(view, location)
        if id is None or rules.decide(id).effect != "allow":
            continue
        if registered:
            put_for_item(rules, id, location, effect, _GUARD)
        else:
            # The host may get it later, by `sync` or once it trusts the folder.
            rules.put_unjudged(id, effect, _GUARD)
        outcome = "asks before it loads" if effect == "ask" else "starts switched off"
        help = f"`skillyard enable {id} --host {workspace.host.id}` ends that"
        ledger.change.notes.append(
            Diagnostic("behind_ask", "warning", f"`{id}` {outcome}", help=help)
        )


def _rules_for_guards(workspace: Workspace, ledger: Ledger, *, globally: bool) -> Rules:
    try:
        rules = Rules(ledger, workspace.host, workspace.agent, project=not globally)
    except SkillyardError as error:
        message = f"this skill has to start behind a rule, and {error.message}"
        help = "review it at a terminal, without --yes or --ask; or add it with --global"
        raise SkillyardError(message, code=error.code, help=help) from None
    rules.require_editable()
    return rules


def drop_guards(ledger: Ledger, location: str, *, globally: bool) -> bool:
    """Take out the guard of a skill that is about to go. Says whether it had one."""
    had_guard = False
    for rules in _every_hosts_rules(ledger, globally=globally):
        view = rules.view()
        id = id_at(view, location)
        rule = rules.own(id) if id and not view.reader.fatal else None
        if id is None or rule is None:
            continue
        # A colleague has the rule without our note, and knows it by its effect.
        is_guard = rule.facts.get("guard") if rule.facts else rules.decide(id).effect == "ask"
        if is_guard:
            rules.require_editable()
            had_guard = take_for_item(rules, id, location, keeps_beneath=False) or had_guard
    return had_guard


def follow_renames(ledger: Ledger) -> None:
    """Where the change gives a skill a new id, give that id the rule that held the old one back."""
    change = ledger.change
    edited = [
        p for p, edit in change.edits.items() if edit.old and edit.new and p.endswith(SKILL_FILE)
    ]
    for host in map(get_host, CHECKED_HOSTS if edited else ()):
        impact = Impact(change, host, change.after())
        if all(id_at(impact.before, path) == id_at(impact.after, path) for path in edited):
            continue
        for before, after, agent, was in impact.openings():
            assert was.rule
            if before.id == after.id or was.rule.level != "shared":
                continue  # The preview refuses what cannot be mended here.
            is_projects = bool(impact.before.reader.project_folder(was.rule.place))
            rules = Rules(ledger, host, agent, project=is_projects)
            rules.require_editable()
            old = dict(rules.noted()).get(before.id, {})
            facts = {key: old[key] for key in ("guard", "beneath") if key in old}
            if rules.put(after.id, was.effect, {**facts, "item": old.get("item", before.id)}):
                problem = (
                    f"`{before.id}` is now `{after.id}`, and stays at {was.effect} in {host.title}"
                )
                change.notes.append(Diagnostic("rule_followed", "warning", problem))


def _every_hosts_rules(ledger: Ledger, *, globally: bool) -> Iterator[Rules]:
    """For the hosts that have such a config file here."""
    for host in map(get_host, CHECKED_HOSTS):
        try:
            rules = Rules(ledger, host, None, project=not globally)
        except SkillyardError:
            continue  # It takes no rules from a project.
        if any(map(os.path.exists, rules.paths)):
            yield rules
