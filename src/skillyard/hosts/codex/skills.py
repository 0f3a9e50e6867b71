"""How Codex reads the files beside a skill file."""

import os
from collections.abc import Callable, Mapping

from skillyard.core.host import Header, Root
from skillyard.errors import FileError
from skillyard.formats import yaml
from skillyard.formats.tree import Map
from skillyard.hosts.shared.reading import plugin_name
from skillyard.records.skills import SKILL_FILE
from skillyard.system.files import read_text
from skillyard.system.paths import ancestors

_MANIFESTS = (".codex-plugin", ".claude-plugin")
COMPANIONS = ("agents", *_MANIFESTS)


def read_companions(
    root: Root, folders: list[str], headers: Mapping[str, Header], note: Callable[[str], object]
) -> dict[str, Header]:
    """A plugin's manifest prefixes the ids below it, and `agents/openai.yaml` may hide a skill."""
    above = ancestors(root.path)[1:]
    plugins = {f: name for f in (*above, *folders) if (name := plugin_name(f, _MANIFESTS, note))}
    found = {}
    for path, header in headers.items() if plugins else ():
        if prefix := next(filter(None, map(plugins.get, ancestors(path))), None):
            found[path] = header._replace(id=f"{prefix}:{header.id}")
    for folder in folders:
        path, policy = (
            os.path.join(folder, SKILL_FILE),
            os.path.join(folder, "agents", "openai.yaml"),
        )
        if path in headers and note(policy) and (reason := _hidden(policy)):
            found[path] = found.get(path, headers[path])._replace(hidden=reason)
    return found


def _hidden(path: str) -> str | None:
    try:
        data = yaml.parse(text, path) if "policy" in (text := read_text(path)) else None
    except FileError:
        return None
    policy = data.section("policy") if isinstance(data, Map) else Map()
    if policy.get("allow_implicit_invocation") is False:
        return "agents/openai.yaml forbids implicit invocation"
    products = [str(product).lower() for product, _ in policy.listed("products")]
    return (
        "agents/openai.yaml names other products" if products and "codex" not in products else None
    )
