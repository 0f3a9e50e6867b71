"""Which plugins OpenCode v2 loads, and where it installs them."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from hashlib import sha256

from skillyard.core.config.reader import ConfigReader
from skillyard.core.permissions import Ruleset
from skillyard.formats.urls import without_secrets
from skillyard.hosts.opencode.plugin_items import cache_key, identity, plugin_items, plugin_run
from skillyard.hosts.opencode.plugins import Code
from skillyard.hosts.opencode.runs import setting_item
from skillyard.hosts.opencode_v2.permissions import removal
from skillyard.records.items import Item
from skillyard.records.offers import Cause, Offer

# Entries that switch loaded plugins by their ids: `-kit`, `*`, `kit.*` and `opencode.share`.
_SWITCH = r"-.*|\*|.*\.\*|opencode\..*"
# git+https://host/kit.git, github:owner/kit or owner/kit, perhaps after `kit@`.
_REPOSITORY = r"(?:^|@)(?:git\+\w+:|git:|git@|github:|gitlab:|bitbucket:)|^[\w.-]+/|\.git(?:#|$)"


def code_items(reader: ConfigReader, code: Sequence[Code], policies: Ruleset) -> Iterator[Item]:
    offered: list[tuple[Code, Offer | None]] = []
    for index, entry in enumerate(code):
        if _is_switch(entry):
            yield setting_item(reader, without_secrets(entry.source), plugin_run(entry))
            continue
        # What is found in a folder loads before any entry of a config.
        later = code if _is_found(entry) else code[index:]
        offered.append((entry, _held_back(reader, entry, later, policies)))
    yield from plugin_items(reader, offered, partial(_installation, reader), prefers_setup=True)


def _is_switch(entry: Code) -> bool:
    return not os.path.isabs(entry.source) and bool(re.fullmatch(_SWITCH, entry.source))


def _is_found(code: Code) -> bool:
    return code.place.path == code.source


def _held_back(
    reader: ConfigReader, code: Code, later: Sequence[Code], policies: Ruleset
) -> Offer | None:
    if code.source.endswith(".py"):
        return None
    is_file = os.path.isabs(code.source) and reader.environment.files.is_file(code.source)
    if is_file and not _is_found(code):
        help = "name its folder, or move the file into `.opencode/plugins/`"
        return Offer.dropped(Cause("v2 ignores an entry that names a file", code.place, help))
    if cause := removal(policies, identity(code.source)):
        return Offer.off(cause)
    # Only its code knows a plugin's id, so no switch but these two is sure to reach it.
    switches = [entry for entry in later if entry.source in ("*", "-*")]
    if switches and switches[-1].source == "-*":
        return Offer.off(Cause("`-*` switches it off", switches[-1].place))
    return None


def _installation(reader: ConfigReader, specifier: str) -> str | None:
    """Each install is a folder that is named after its time, and the latest is used."""
    key = _repository_key(specifier) if re.search(_REPOSITORY, specifier) else cache_key(specifier)
    folder = reader.environment.xdg_folder("CACHE", "opencode", "npm", key)
    names = reader.environment.files.names(folder) if reader.exists(folder) else []
    times = [name for name in names if name.isascii() and name.isdigit()]
    return os.path.join(folder, max(times, key=int)) if times else None


def _repository_key(specifier: str) -> str:
    address = specifier.partition("#")[0].removesuffix(".git")
    name = re.sub(r"[^A-Za-z0-9._-]+", "-", re.split(r"[/:\\]", address)[-1]).strip("-")
    digest = sha256(specifier.encode(errors="replace")).hexdigest()
    return f"git-{name or 'repository'}-{digest[:12]}"
