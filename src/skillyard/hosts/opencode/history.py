"""Past use, from OpenCode's database. It also holds accounts, so only these fields are read."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from skillyard.records.history import Conversation, History, Load
from skillyard.system.environment import Environment

_MARK = "Base directory for this skill: "
# Each query gives a kind, a name, a folder and a time. An MCP tool is `SERVER_TOOL`.
_V1_CALLS = """
select case tool when 'skill' then 'skill' when 'task' then 'agent' else 'mcp' end,
  case tool
    when 'skill' then json_extract(data, '$.state.input.name')
    when 'task' then json_extract(data, '$.state.input.subagent_type')
    else tool end,
  directory, time_created
from (
  select json_extract(p.data, '$.tool') tool, p.data, s.directory, p.time_created
  from part p join session s on s.id = p.session_id
  where p.time_created >= :since and instr(p.data, '"tool"') and json_valid(p.data))
where tool = 'task' or instr(tool, '_')
  or (tool = 'skill' and json_extract(data, '$.state.status') = 'completed')
"""
_V1_TYPED = f"""
select 'skill', substr(tail, 1, instr(tail || char(10), char(10)) - 1), directory, time_created
from (
  select substr(text, instr(text, '{_MARK}') + {len(_MARK)}) tail, directory, time_created
  from (
    select json_extract(p.data, '$.text') text, s.directory, p.time_created
    from part p join session s on s.id = p.session_id
    where p.time_created >= :since and instr(p.data, '{_MARK}') and json_valid(p.data)
      and json_extract(p.data, '$.type') = 'text'))
"""
# In v2 the model calls an MCP tool from code, and the host lists those calls.
_V2 = """
with m as materialized (
  select m.type, m.data, m.time_created, s.directory
  from session_message m join session_v2 s on s.id = m.session_id
  where m.time_created >= :since and (instr(m.data, '"skill') or instr(m.data, '"toolCalls"'))
    and json_valid(m.data))
select 'skill', json_extract(c.value, '$.state.input.id'), directory, time_created
from m, json_each(m.data, '$.content') c
where m.type = 'assistant' and json_extract(c.value, '$.name') = 'skill'
  and json_extract(c.value, '$.state.status') = 'completed'
union all
select 'mcp', json_extract(t.value, '$.tool'), directory, time_created
from m, json_each(m.data, '$.content') c, json_each(c.value, '$.state.metadata.toolCalls') t
where m.type = 'assistant'
union all
select 'skill', json_extract(c.value, '$.id'), directory, time_created
from m, json_each(m.data, '$.skills') c where m.type = 'user'
union all
select 'skill', json_extract(data, '$.skill'), directory, time_created from m where type = 'skill'
"""
_V2_DIRECT_CALLS = """
select 'mcp', json_extract(c.value, '$.name'), s.directory, m.time_created
from session_message m join session_v2 s on s.id = m.session_id, json_each(m.data, '$.content') c
where m.time_created >= :since and m.type = 'assistant' and json_valid(m.data)
  and instr(json_extract(c.value, '$.name'), '_')
"""
_V2_SUBAGENTS = """
select 'agent', agent, directory, time_created from session_v2 where parent_id is not null
"""
# Both versions write to one file, and a user may have moved from one to the other.
_BY_SESSION_TABLE = {
    "session": ("part", [_V1_CALLS, _V1_TYPED]),
    "session_v2": ("session_message", [_V2, _V2_DIRECT_CALLS, _V2_SUBAGENTS]),
}


def read_history(environment: Environment, product: str, since: float) -> History:
    name = environment.variables.get("OPENCODE_DB") or "opencode.db"
    path = environment.xdg_folder("DATA", product, name)
    if not os.path.isfile(path):
        return History.empty()
    # Without a log to follow, even a read-only connection would create one.
    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?{mode}", uri=True, timeout=2)) as db:
            return _history_in(db, since)
    except (sqlite3.Error, TypeError) as error:
        return History([], [], {path: str(error)})


def _history_in(db: sqlite3.Connection, since: float) -> History:
    history = History.empty()
    tables = {name for (name,) in db.execute("select name from sqlite_master")}
    seen: set[str] = set()
    for sessions, (messages, queries) in _BY_SESSION_TABLE.items():
        if sessions not in tables or messages not in tables:
            continue
        _add_conversations(db, sessions, seen, history)
        for query in queries:
            for kind, name, cwd, milliseconds in db.execute(query, {"since": since * 1000}):
                if name and isinstance(name, str):
                    history.loads.append(Load(kind, name, cwd, milliseconds / 1000))
    return history


def _add_conversations(
    db: sqlite3.Connection, table: str, seen: set[str], history: History
) -> None:
    """An agent that the user chose for a conversation is used too. Older tables do not name it."""
    columns = {name for _, name, *_ in db.execute(f"pragma table_info({table})")}
    agent_column = "agent" if "agent" in columns else "null"
    query = f"select id, directory, time_created, {agent_column} from {table}"
    for id, cwd, milliseconds, agent in db.execute(f"{query} where parent_id is null"):
        if id in seen:
            continue
        seen.add(id)
        history.conversations.append(Conversation(cwd, milliseconds / 1000))
        if agent:
            history.loads.append(Load("agent", agent, cwd, milliseconds / 1000))
