"""Gemini CLI: where it looks, what it trusts, and what its settings switch off."""

import os
from collections.abc import Iterator
from functools import reduce

from skillyard.core.config.plain_json import read_manifest, read_settings
from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Builtin, Extension, Host, Root, Scan, Setup, Source
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.formats import wildcard
from skillyard.formats.tree import Map, merged
from skillyard.hosts.gemini import skills
from skillyard.hosts.shared import reading
from skillyard.records.rules import Effect
from skillyard.system.environment import Environment
from skillyard.system.files import read_text
from skillyard.system.paths import is_within

_SCAN = Scan(depth=1, dot_folders=False, skipped=("node_modules",))
_UNTRUSTED = "Gemini CLI does not trust this folder"
_RUNS_CODE = ("hooks", "mcpServers", "tools")


def user_folder(environment: Environment, name: str = ".gemini") -> str:
    return os.path.join(
        environment.resolve(environment.variables.get("GEMINI_CLI_HOME") or "~/"), name
    )


def configure(reader: ConfigReader) -> Setup:
    environment, home = reader.environment, user_folder(reader.environment)
    variables, here = environment.variables, os.path.join(environment.cwd, ".gemini")
    project_folder = environment.project_folder_at(environment.cwd)
    system = variables.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or "/etc/gemini-cli/settings.json"
    defaults = os.path.join(os.path.dirname(system), "system-defaults.json")
    layers = [
        _layer(reader, path, None)
        for path in (defaults, os.path.join(home, "settings.json"), system)
    ]
    is_trusted = _is_trusted(reader, reduce(merged, layers), home)
    project = (
        _layer(reader, os.path.join(here, "settings.json"), project_folder)
        if here != home
        else Map()
    )
    layers.insert(2, project if is_trusted else Map())
    settings, extensions = reduce(merged, layers), dict(_installed_extensions(reader, home))
    switches: list[tuple[str, Effect, Place]] = [
        (id.lower(), "deny", place)
        for layer in layers
        for id, place in layer.section("skills").listed("disabled")
        if isinstance(id, str)
    ]
    roots = [
        *(Root(os.path.join(folder, "skills"), _SCAN, None) for folder in extensions),
        *(
            Root(os.path.join(user_folder(environment, n), "skills"), _SCAN, None)
            for n in (".gemini", ".agents")
        ),
        *(
            Root(
                os.path.join(environment.cwd, n, "skills"),
                _SCAN,
                project_folder,
                off=None if is_trusted else _UNTRUSTED,
            )
            for n in (".gemini", ".agents")
        ),
    ]
    if not is_trusted and project_folder and any(os.path.isdir(root.path) for root in roots[-2:]):
        help = "trust the folder in Gemini CLI, or set GEMINI_CLI_TRUST_WORKSPACE=true"
        reader.note(
            "root_off",
            "warning",
            f"{_UNTRUSTED}, and reads none of its skills",
            Place(environment.cwd),
            help,
        )
    off = _catalog_off(settings, environment)

    def instructions(notes: list[Diagnostic]) -> list[Source]:
        from skillyard.hosts.gemini.instructions import pick

        context = settings.section("context")
        sources = pick(
            environment, home, extensions, context.get("fileName"), notes, is_trusted=is_trusted
        )
        # A project that names the files could name any in the user's own folder.
        namer, usual = (
            reader.project_folder(context.place("fileName")),
            os.path.join(home, "GEMINI.md"),
        )
        return [
            s if s.project_folder or s.location == usual else s._replace(project_folder=namer)
            for s in sources
        ]

    return Setup(
        roots=roots,
        agents=reading.one_agent(switches),
        default_agent=reading.AGENT,
        instructions=instructions,
        extensions=[
            Extension("setting", k, project.place(k), project_folder, project[k])
            for k in _RUNS_CODE
            if k in project
        ],
        nested_instructions=["GEMINI.md"],
        aliases=(lambda id, location: [id.lower()]) if switches else None,
        hides=(lambda id, location, root: off) if off else None,
        builtins=[] if off else None,
    )


def _layer(reader: ConfigReader, path: str, project_folder: str | None) -> Map:
    try:
        return read_settings(reader, path, project_folder, comments=True)
    except FileError as error:
        reader.stop(error)
        return Map()


def _is_trusted(reader: ConfigReader, settings: Map, home: str) -> bool:
    variables, cwd = reader.environment.variables, reader.environment.cwd
    if variables.get("GEMINI_CLI_TRUST_WORKSPACE") in ("true", "false"):
        return variables["GEMINI_CLI_TRUST_WORKSPACE"] == "true"
    if settings.section("security").section("folderTrust").get("enabled") is False:
        return True
    path = variables.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or os.path.join(
        home, "trustedFolders.json"
    )
    levels = read_manifest(reader, path)
    for folder in sorted(levels, key=len, reverse=True):
        covered = os.path.realpath(folder.replace("\0", ""))
        if is_within(
            cwd, os.path.dirname(covered) if levels[folder] == "TRUST_PARENT" else covered
        ):
            return bool(levels[folder] != "DO_NOT_TRUST")
    return False


def _installed_extensions(reader: ConfigReader, home: str) -> Iterator[tuple[str, Map]]:
    root = os.path.join(home, "extensions")
    if not (reader.exists(root) and os.path.isdir(root)):
        return
    enablement = read_manifest(reader, os.path.join(root, "extension-enablement.json"))
    for folder in filter(
        os.path.isdir, (os.path.join(root, name) for name in sorted(os.listdir(root)))
    ):
        manifest = read_manifest(reader, os.path.join(folder, "gemini-extension.json"))
        rules = [
            str(rule)
            for rule, _ in enablement.section(str(manifest.get("name"))).listed("overrides")
        ]
        matching = [
            r for r in rules if wildcard.matches(r.removeprefix("!"), f"{reader.environment.cwd}/")
        ]
        if (
            manifest.get("name")
            and manifest.get("version")
            and not "".join(matching[-1:]).startswith("!")
        ):
            yield folder, manifest


def _catalog_off(settings: Map, environment: Environment) -> str | None:
    if (skills := settings.section("skills")).get("enabled") is False:
        return f"skills are switched off at {skills.place('enabled')}"
    if (named := environment.variables.get("GEMINI_SYSTEM_MD", "")).lower() in ("", "0", "false"):
        return None
    path = environment.resolve(".gemini/system.md" if named.lower() in ("1", "true") else named)
    try:
        return (
            None if "${AgentSkills}" in read_text(path) else "GEMINI_SYSTEM_MD replaces the prompt"
        )
    except FileError:
        return None


def catalog_entry(id: str, name: str, description: str, location: str) -> str:
    return (
        f"  <skill>\n    <name>{id}</name>\n    <description>{description}</description>\n"
        f"    <location>{location}</location>\n  </skill>\n"
    )


HOST = Host(
    id="gemini",
    title="Gemini CLI",
    configure=configure,
    read_header=skills.read_header,
    read_body=skills.read_body,
    catalog_entry=catalog_entry,
    catalog_frame=238,
    control="skillyard.hosts.gemini.control",
    own_skills=os.path.join(".agents", "skills"),
    builtins=[
        Builtin("skill-creator", "Built into Gemini CLI.", 113),
        Builtin("antigravity-support", "Built into Gemini CLI.", 127),
    ],
    collisions="race_in_root",
    can_ask=False,
)
