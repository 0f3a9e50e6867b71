"""Past loads, from Gemini CLI's chat files."""

import os
from datetime import datetime
from glob import glob

from skillyard.hosts.shared.lenient_json import json_rows
from skillyard.records.history import History, Load
from skillyard.system.files import DISK


def read_history(top: str) -> History:
    folders = set()
    # A row is written again at each change, so the last one for a call counts.
    loads: dict[str, Load] = {}
    for name in glob("*/chats/session-*.jsonl", root_dir=top):
        path = os.path.join(top, name)
        project = os.path.dirname(os.path.dirname(path))
        cwd = DISK.text(os.path.join(project, ".project_root")).strip()
        folders.add(cwd)
        for row in json_rows(path, b'"activate_skill"'):
            for call in row.get("toolCalls", []):
                if call["name"] == "activate_skill" and call["status"] == "success":
                    time = datetime.fromisoformat(call["timestamp"]).timestamp()
                    loads[call["id"]] = Load(call["args"]["name"], cwd, time)
    return History(folders, list(loads.values()))
