"""A rule follows its skill. Hosts that share a config may each know that skill by another id."""

from collections.abc import Iterator, Mapping
from typing import Any

from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError
from skillyard.features.switch.rules import Rules
from skillyard.hosts import get_host
from skillyard.records.rules import Effect


def id_at(view: View, location: str) -> str | None:
    """What this host would call the skill file. None if it would drop it."""
    try:
        data = view.environment.files.read(location)
        return view.unchecked_setup.skills.read_header(data, location).id
    except FileError:
        return None


def put_for_item(
    rules: Rules, id: str, location: str | None, effect: Effect, facts: Mapping[str, Any] = {}
) -> None:
    rules.put(id, effect, facts)
    for reader, other_id in _other_ids(rules, id, location):
        if holder := _other_holder(rules, other_id, location):
            problem = (
                f"{reader.host.title} calls this skill `{other_id}`, and still has it: "
                f"a rule for that id would also hit {holder}"
            )
            help = "give the skill's folder and its `name` the same, distinct name"
            rules.ledger.change.notes.append(
                Diagnostic("id_differs", "warning", problem, help=help)
            )
        else:
            rules.ledger.change.opening.add(other_id)
            reader.put(other_id, effect, {"item": id, **facts})


def take_for_item(rules: Rules, id: str, location: str | None) -> bool:
    """Remove our rules for all of a skill's ids, past ones too. Says whether there were any."""
    readers = {id: rules}
    for reader, other_id in _other_ids(rules, id, location):
        if not _other_holder(rules, other_id, location):
            readers[other_id] = reader
    items = {noted_id: facts.get("item", noted_id) for noted_id, facts in rules.noted()}
    for noted_id, item in items.items():
        if item == items.get(id, id):
            readers.setdefault(noted_id, rules)
    taken = [reader.take(own_id) for own_id, reader in readers.items()]
    return any(taken)


def _other_ids(rules: Rules, id: str, location: str | None) -> Iterator[tuple[Rules, str]]:
    """Each other reader of these files that knows the skill by another id, with that id."""
    if location is None:
        return
    for host in map(get_host, rules.editor.other_readers):
        view = rules.view(host=host)
        other_id = id_at(view, location)
        if other_id is None or other_id == id or view.reader.fatal:
            continue
        if is_registered(view, other_id, location):
            yield rules.read_by(host), other_id


def is_registered(view: View, id: str, location: str) -> bool:
    realpath = view.environment.files.realpath
    files = view.local_registry.files
    return any(file.id == id and realpath(file.location) == realpath(location) for file in files)


def _other_holder(rules: Rules, id: str, location: str | None) -> str | None:
    """A different skill that this host knows by that id."""
    file = rules.view().local_registry.winners.get(id)
    realpath = rules.view().environment.files.realpath
    return file.location if file and realpath(file.location) != realpath(location or "") else None
