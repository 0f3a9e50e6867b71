"""Past loads, from OpenCode's database. It also holds accounts, so only these fields are read."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from skillyard.errors import FileError, Place
from skillyard.records.history import History, Load
from skillyard.system.environment import Environment

_MARK = "Base directory for this skill: "
_V1 = f"""
select json_extract(p.data, '$.state.input.name'), s.directory,
  json_extract(p.data, '$.state.time.end')
from part p join session s on s.id = p.session_id
where instr(p.data, '"skill"') and json_valid(p.data) and json_extract(p.data, '$.tool') = 'skill'
  and json_extract(p.data, '$.state.status') = 'completed'
union all
select substr(tail, 1, instr(tail || char(10), char(10)) - 1), directory, time_created from (
  select substr(text, instr(text, '{_MARK}') + {len(_MARK)}) tail, directory, time_created
  from (
    select json_extract(p.data, '$.text') text, s.directory, p.time_created
    from part p join session s on s.id = p.session_id
    where instr(p.data, '{_MARK}') and json_valid(p.data)
      and json_extract(p.data, '$.type') = 'text'))
"""
_V2 = """
with m as (
  select m.type, m.data, m.time_created, s.directory
  from session_message m join session_v2 s on s.id = m.session_id
  where instr(m.data, '"skill') and json_valid(m.data))
select json_extract(c.value, '$.state.input.id'), directory,
  json_extract(c.value, '$.time.completed')
from m, json_each(m.data, '$.content') c
where m.type = 'assistant' and json_extract(c.value, '$.name') = 'skill'
  and json_extract(c.value, '$.state.status') = 'completed'
union all
select json_extract(c.value, '$.id'), directory, time_created
from m, json_each(m.data, '$.skills') c where m.type = 'user'
union all
select json_extract(data, '$.skill'), directory, time_created from m where type = 'skill'
"""
# Both versions write to one file, and a user may have moved from one to the other.
_BY_SESSION_TABLE = {"session": ("part", _V1), "session_v2": ("session_message", _V2)}


def read_history(environment: Environment, product: str) -> History:
    name = environment.variables.get("OPENCODE_DB") or "opencode.db"
    path = environment.xdg_folder("DATA", product, name)
    if not os.path.isfile(path):
        return History(set(), [])
    # Without a log to follow, even a read-only connection would create one.
    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?{mode}", uri=True, timeout=2)) as db:
            return _history_in(db)
    except sqlite3.Error as error:
        raise FileError("history_unreadable", str(error), Place(path)) from None


def _history_in(db: sqlite3.Connection) -> History:
    history = History(set(), [])
    tables = {name for (name,) in db.execute("select name from sqlite_master")}
    for sessions, (messages, query) in _BY_SESSION_TABLE.items():
        if sessions not in tables or messages not in tables:
            continue
        history.folders.update(f for (f,) in db.execute(f"select directory from {sessions}"))
        for skill, cwd, milliseconds in db.execute(query):
            if skill and milliseconds:
                history.loads.append(Load(skill, cwd, milliseconds / 1000))
    return history
