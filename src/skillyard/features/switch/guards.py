"""Guards: the rules that hold a new or changed skill back, and that come and go with it."""

import os
from collections.abc import Iterable, Iterator

from skillyard.core.changes.preview import Impact
from skillyard.core.host import Host
from skillyard.core.permissions import STRICTNESS
from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError, SkillyardError
from skillyard.features.switch.item_rules import id_at, is_registered, put_for_item, take_for_item
from skillyard.features.switch.ledger import Ledger
from skillyard.features.switch.rules import Rules
from skillyard.hosts import CHECKED_HOSTS, get_host
from skillyard.hosts.folders import copy_folders
from skillyard.records.rules import Effect
from skillyard.records.skills import SKILL_FILE
from skillyard.system.paths import is_within
from skillyard.workspace import Workspace

_GUARD = {"guard": True}
# Stands for the ids in a message. No id holds it.
_IDS = "\0"


def guard(
    workspace: Workspace, ledger: Ledger, locations: Iterable[str], *, globally: bool
) -> None:
    """Make the host ask before it loads these skill files or, if it cannot ask, leave them off."""
    rules = _rules_for_guards(ledger, workspace.host, workspace.agent, globally=globally)
    _put_guards(rules, locations)


def can_guard(host: Host, workspace: Workspace, *, globally: bool) -> bool:
    try:
        return globally or bool(host.editor(workspace.environment).team_files())
    except SkillyardError:
        return False  # It takes no rules from a project.


def restore_guards(
    workspace: Workspace, ledger: Ledger, location: str, hosts: Iterable[str], *, globally: bool
) -> None:
    """Put back what `drop_guards` took from these hosts, whichever host is the chosen one."""
    chosen = workspace.host
    # Hosts that share a config need one rule between them.
    sharing = {chosen.id, *chosen.editor(workspace.environment).other_readers}
    for id in sorted({chosen.id if id in sharing else id for id in hosts}):
        agent = workspace.agent if id == chosen.id else None
        _put_guards(_rules_for_guards(ledger, get_host(id), agent, globally=globally), [location])


def _put_guards(rules: Rules, locations: Iterable[str]) -> None:
    effect = rules.editor.effects[0]
    view = rules.view()
    realpath = view.environment.files.realpath
    ids = {realpath(file.location): file.id for file in view.local_registry.files}
    notes = rules.ledger.change.notes
    guarded = []
    alike: dict[Diagnostic, list[str]] = {}
    for location in locations:
        earlier = len(notes)
        registered = ids.get(realpath(location))
        id = registered or id_at(view, location)
        if id is None or rules.decide(id).effect not in ("allow", effect):
            continue
        if registered:
            put_for_item(rules, id, location, effect, _GUARD)
        else:
            # The host may get it later, once it trusts the folder.
            rules.put_unjudged(id, effect, _GUARD)
        guarded.append(id)
        # What the rules say of each skill in the same words is said once.
        for note in notes[earlier:]:
            alike.setdefault(
                note._replace(message=note.message.replace(f"`{id}`", _IDS)), []
            ).append(id)
        del notes[earlier:]
    notes += (n._replace(message=n.message.replace(_IDS, listed(ids))) for n, ids in alike.items())
    if guarded:
        problem = f"{rules.host.title} asks before it loads {listed(guarded)}"
        if effect != "ask":
            problem = f"{rules.host.title} starts with {listed(guarded)} switched off"
        name = guarded[0] if len(guarded) == 1 else "NAME"
        help = f"`skillyard enable {name} --host {rules.host.id}` ends that"
        notes.append(Diagnostic("behind_ask", "warning", problem, help=help))


def listed(ids: Iterable[str]) -> str:
    return ", ".join(f"`{id}`" for id in ids)


def _rules_for_guards(ledger: Ledger, host: Host, agent: str | None, *, globally: bool) -> Rules:
    try:
        rules = Rules(ledger, host, agent, project=not globally, for_guards=True)
    except SkillyardError as error:
        message = f"this skill has to start behind a rule, and {error.message}"
        help = "review it at a terminal, without --yes or --ask; or add it with --global"
        raise SkillyardError(message, code=error.code, help=help) from None
    rules.require_editable()
    return rules


def drop_guards(ledger: Ledger, location: str, *, globally: bool) -> tuple[str, ...]:
    """Take out the guards of an installed skill that is about to go. Gives their hosts' ids."""
    hosts = []
    for rules in _every_hosts_rules(ledger, globally=globally):
        view = rules.view()
        id = id_at(view, location)
        if id is None or view.reader.fatal or not _is_guarded(rules, id, location):
            continue
        hosts.append(rules.host.id)
        if not _has_copy(view, id, location, globally=globally):
            rules.require_editable()
            take_for_item(rules, id, location)
    return tuple(hosts)


def _is_guarded(rules: Rules, id: str, location: str) -> bool:
    try:
        # `sync` also copies the team's own skills, whose off switch is no guard.
        if rules.is_for_project and not _is_copy(rules.view(), location, globally=False):
            rules.adopt_guard(id)
        rule = rules.own(id)
    except FileError:
        return False  # A broken config is left alone, and is no reason to keep the skill.
    # What the user has disabled since stays off, like any other disabled skill.
    return rule is not None and "guard" in rule.facts and not rules.replaced_an_ask(rule)


def _has_copy(view: View, id: str, location: str, *, globally: bool) -> bool:
    """Whether the host also loads a copy that `sync` made. The guard then leaves with that."""
    realpath = view.environment.files.realpath
    return any(
        file.id == id
        and _is_copy(view, file.location, globally=globally)
        and realpath(file.location) != realpath(location)
        for file in view.local_registry.files
    )


def _is_copy(view: View, location: str, *, globally: bool) -> bool:
    folders = copy_folders(view.environment, globally=globally)
    return any(is_within(location, copies.folder) for copies in folders)


def follow_renames(ledger: Ledger) -> None:
    """Where the change gives a skill a new id, give that id the rule that held the old one back."""
    change = ledger.change
    edited = [
        path
        for path, edit in change.edits.items()
        if edit.old and edit.new and path.endswith(SKILL_FILE)
    ]
    if not edited:
        return
    for host in map(get_host, CHECKED_HOSTS):
        impact = Impact(change, host, change.after())
        renamed = [p for p in edited if id_at(impact.before, p) != id_at(impact.after, p)]
        if renamed:
            _follow_in_this_project(ledger, impact)
        for path in renamed:
            _follow_in_other_projects(ledger, impact, path)


def _follow_in_this_project(ledger: Ledger, impact: Impact) -> None:
    for before, after, agent, was in impact.openings():
        assert was.rule
        if before.id == after.id or was.rule.level != "shared":
            continue  # The preview refuses what cannot be mended here.
        is_projects = bool(impact.before.reader.project_folder(was.rule.place))
        rules = Rules(ledger, impact.before.host, agent, project=is_projects)
        _follow(rules, before.id, after.id, was.effect)


def _follow_in_other_projects(ledger: Ledger, impact: Impact, path: str) -> None:
    """A global skill's global rule follows it even where this project overrules that rule."""
    rules = Rules(ledger, impact.before.host, None, project=False, for_guards=True)
    view = rules.view()
    old_id = id_at(impact.before, path)
    new_id = id_at(impact.after, path)
    if not old_id or not new_id or view.reader.fatal or not is_registered(view, new_id, path):
        return
    was = rules.decide(old_id)
    if was.is_explicit and STRICTNESS[rules.decide(new_id).effect] < STRICTNESS[was.effect]:
        _follow(rules, old_id, new_id, was.effect)


def _follow(rules: Rules, old_id: str, new_id: str, effect: Effect) -> None:
    rules.require_editable()
    old = dict(rules.noted()).get(old_id, {})
    facts = {key: old[key] for key in ("guard", "beneath") if key in old}
    facts["item"] = old.get("item", old_id)
    if rules.put(new_id, effect, facts):
        problem = f"`{old_id}` is now `{new_id}`, and stays at {effect} in {rules.host.title}"
        rules.ledger.change.notes.append(Diagnostic("rule_followed", "warning", problem))


def _every_hosts_rules(ledger: Ledger, *, globally: bool) -> Iterator[Rules]:
    """For the hosts that have such a config file here."""
    for host in map(get_host, CHECKED_HOSTS):
        try:
            rules = Rules(ledger, host, None, project=not globally, for_guards=True)
        except SkillyardError:
            continue  # It takes no rules from a project.
        if any(map(os.path.exists, rules.paths)):
            yield rules
