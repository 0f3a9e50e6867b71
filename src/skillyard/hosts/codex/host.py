"""Codex: where it looks, and what its config switches off."""

import os
from collections.abc import Iterator

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Extension, Host, Root, Scan, Setup, Source
from skillyard.core.instructions import passed_over
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.formats.tree import Map, merged
from skillyard.hosts.codex import catalog, frontmatter, skills
from skillyard.hosts.codex.config import read_config, user_folder
from skillyard.hosts.shared import reading
from skillyard.records.rules import Effect
from skillyard.system.files import read_bytes
from skillyard.system.paths import ancestors
from skillyard.system.worktree import main_checkout

_SCAN = Scan(
    depth=6,
    dot_folders=False,
    linked_files=False,
    most_folders=2_000,
    companions=skills.COMPANIONS,
)
_INSTRUCTIONS = ("AGENTS.override.md", "AGENTS.md")
_MOST_BYTES = 32_768


def configure(reader: ConfigReader) -> Setup:
    environment, home = reader.environment, user_folder(reader.environment)
    own = config = read_config(reader, os.path.join(home, "config.toml"), None)
    markers = own.get("project_root_markers", [".git"])
    tops = (
        f
        for f in ancestors(environment.cwd)
        if any(os.path.exists(os.path.join(f, m)) for m in markers)
    )
    walk = ancestors(environment.cwd, next(tops, environment.cwd))[::-1]
    known = [
        *reversed(walk),
        *filter(None, [main_checkout(environment.worktree, environment.files)]),
    ]
    levels = (own.section("projects").section(folder).get("trust_level") for folder in known)
    trust, extensions = next(filter(None, levels), None), []
    for folder in (folder for folder in walk if os.path.join(folder, ".codex") != home):
        path = os.path.join(folder, ".codex", "config.toml")
        if trust == "trusted":
            layer = read_config(reader, path, folder)
            config = merged(config, layer)
            extensions += [Extension("config", "config.toml", Place(path), folder, layer)] * bool(
                layer
            )
            for _, place in layer.section("skills").listed("config"):
                help = "move it to your own config.toml"
                reader.note(
                    "rules_ignored", "warning", "a project cannot switch a skill off", place, help
                )
    skills, switches = config.section("skills"), list(_switches(reader, own, home))
    roots = [
        Root(os.path.join(folder, "skills"), _SCAN, project_folder)
        for folder, project_folder in [
            ("/etc/codex", None),
            (home, None),
            (os.path.join(environment.home, ".agents"), None),
            *(
                (os.path.join(f, name), environment.project_folder_at(f))
                for f in walk
                for name in (".codex", ".agents")
            ),
        ]
    ]
    is_off = skills.get("include_instructions") is False
    off = f"`include_instructions` is false at {skills.place('include_instructions')}"
    has_paths = any(os.path.isabs(subject) for subject, *_ in switches)
    return Setup(
        roots=roots,
        agents=reading.one_agent(switches),
        default_agent=reading.AGENT,
        instructions=lambda notes: _instructions(home, walk, config, trust, notes),
        extensions=extensions,
        aliases=(lambda id, location: [id, os.path.realpath(location)]) if has_paths else None,
        hides=(lambda id, location, root: off) if is_off else None,
        fit=catalog.Budget(config, home).fit,
        builtins=[] if is_off or skills.section("bundled").get("enabled") is False else None,
    )


def _switches(reader: ConfigReader, config: Map, home: str) -> Iterator[tuple[str, Effect, Place]]:
    for rule, place in config.section("skills").listed("config"):
        effect: Effect = "allow" if rule["enabled"] else "deny"
        if ("name" in rule) == ("path" in rule):
            reader.note(
                "rule_unmatched", "warning", "the host needs `name` or `path`, and not both", place
            )
        elif "name" in rule:
            yield rule["name"].strip(), effect, place
        else:
            yield (
                os.path.realpath(reader.environment.resolve(rule["path"].replace("\0", ""), home)),
                effect,
                place,
            )


def _instructions(
    home: str, walk: list[str], config: Map, trust: str | None, notes: list[Diagnostic]
) -> list[Source]:
    def content(path: str) -> bytes:
        try:
            return read_bytes(path) if os.path.isfile(path) else b""
        except FileError as error:
            notes.append(error.diagnostic())
            return b""

    own = (os.path.join(home, name) for name in _INSTRUCTIONS)
    sources = [Source(path, None) for path in own if content(path).strip()][:1]
    most = room = config.get("project_doc_max_bytes", _MOST_BYTES)
    names = (*_INSTRUCTIONS, *config.get("project_doc_fallback_filenames", []))
    help = "shorten the files, or raise `project_doc_max_bytes`"
    for folder in walk:
        paths = list(filter(os.path.isfile, (os.path.join(folder, name) for name in names)))
        notes += passed_over(paths[1:], "another file in its folder comes first")
        if trust == "untrusted":
            notes += passed_over(paths[:1], "Codex's config marks the project as untrusted")
        elif not room:
            notes += passed_over(paths[:1], f"the files above it fill all {most:,} bytes", help)
        elif paths and (data := content(paths[0]))[:room].strip():
            sources.append(Source(paths[0], folder, text=data[:room].decode(errors="replace")))
            if len(data) > room:
                problem, line = (
                    f"the host cuts the file here, at {most:,} bytes in all",
                    data.count(b"\n", 0, room) + 1,
                )
                notes.append(Diagnostic("body_cut", "warning", problem, paths[0], line, help=help))
            room = max(room - len(data), 0)
    return sources


HOST = Host(
    id="codex",
    title="Codex",
    configure=configure,
    read_header=frontmatter.read_header,
    read_body=frontmatter.read_body,
    read_companions=skills.read_companions,
    catalog_entry=catalog.entry,
    catalog_frame=440,
    control="skillyard.hosts.codex.control",
    own_skills=os.path.join(".agents", "skills"),
    builtins=catalog.BUILTINS,
    collisions="listed",
    merges_links=True,
    can_ask=False,
)
