"""OpenCode v2, as recorded from 2.2.5."""

import os
from collections.abc import Iterator
from functools import reduce

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Builtin, Catalog, Header, Host, Setup, Source
from skillyard.errors import Diagnostic, FileError
from skillyard.formats.loose_yaml import no_frontmatter
from skillyard.formats.tree import Map, merged
from skillyard.formats.urls import is_url
from skillyard.hosts.opencode import common, skills
from skillyard.hosts.opencode.providers import providers_in
from skillyard.hosts.opencode_v2.layer import Layer, combine_agents
from skillyard.hosts.opencode_v2.layout import JSON_NAMES, SCAN, Layout
from skillyard.records.commands import CommandStyle
from skillyard.records.skills import SKILL_FILE

_SWITCH_WORDS = {
    **dict.fromkeys(["true", "yes", "on", "1"], True),
    **dict.fromkeys(["false", "no", "off", "0"], False),
}


def configure(reader: ConfigReader) -> Setup:
    layout = Layout(reader.environment)
    layers = list(_layers(reader, layout))
    if added := reader.amended(Map()):
        from skillyard.hosts.opencode_v2.documents import layer_of

        layers.append(layer_of(reader, added))
    agents = combine_agents(layers)
    entries = common.sources(reader, [entry for layer in layers for entry in layer.skills])
    named = [common.named_root(reader, e, SCAN) for e in entries if not is_url(e.location)]
    # Across files the order of policies is reversed, so the user's beat the project's.
    policies = [policy for layer in reversed(layers) for policy in layer.policies]
    policies += [p for p in policies if os.path.dirname(p.path or "") == layout.system_folder]
    extensions = [extension for layer in layers for extension in layer.extensions]
    common.note_unknowns(reader, extensions)

    def instructions(notes: list[Diagnostic]) -> list[Source]:
        from skillyard.hosts.opencode_v2.instructions import pick

        listed = [entry for layer in layers for entry in layer.instructions]
        return pick(layout, common.sources(reader, listed), notes)

    settings = reduce(merged, (layer.settings for layer in layers), Map())
    wanted, place = settings.get("default_agent"), settings.place("default_agent")
    return Setup(
        roots=[*layout.skill_roots(), *named],
        agents=agents,
        default_agent=common.default_agent(
            reader, agents, wanted if isinstance(wanted, str) else None, place
        ),
        instructions=instructions,
        catalogs=[_catalog(entry, reader) for entry in entries if is_url(entry.location)],
        commands={name: command for layer in layers for name, command in layer.commands.items()},
        extensions=extensions,
        nested_instructions=["AGENTS.md"],
        model=common.model_name(settings.get("model")),
        command_folders=common.command_folders(reader.environment, layout.global_folder),
        providers=providers_in(settings),
        vetoes=[policy for policy in policies if policy.action == "tool.use"],
        removals=[policy for policy in policies if policy.action == "skill.use"],
    )


def _catalog(url: Source, reader: ConfigReader) -> Catalog:
    from hashlib import sha1

    key = sha1(f"{url.location.removesuffix('/')}/".encode(errors="replace")).hexdigest()
    return common.catalog(
        url, SCAN, reader.environment.xdg_folder("CACHE", "opencode", "skills", key)
    )


def _layers(reader: ConfigReader, layout: Layout) -> Iterator[Layer]:
    environment = reader.environment
    global_folder, *project_folders, system_folder = layout.config_folders()
    yield from _folder(reader, *global_folder)
    if explicit := environment.variables.get("OPENCODE_CONFIG"):
        path = os.path.normpath(os.path.join(environment.cwd, explicit))
        yield from _file(reader, path, environment.project_folder_of(path))
    for path, project_folder in layout.project_paths(*JSON_NAMES):
        yield from _file(reader, path, project_folder)
    for folder, project_folder in project_folders:
        yield from _folder(reader, folder, project_folder)
    if content := environment.variables.get("OPENCODE_CONFIG_CONTENT"):
        yield _parse(reader, content, "OPENCODE_CONFIG_CONTENT", environment.cwd)
    yield from _folder(reader, *system_folder)


def _parse(reader: ConfigReader, text: str, path: str, folder: str) -> Layer:
    # The schema takes a while to import, and many set-ups have no config at all.
    from skillyard.hosts.opencode_v2.documents import read_config

    return read_config(reader, text, path, folder)


def _file(reader: ConfigReader, path: str, project_folder: str | None) -> Iterator[Layer]:
    if text := reader.text(path, project_folder):
        yield _parse(reader, text, path, os.path.dirname(path))


def _folder(reader: ConfigReader, folder: str, project_folder: str | None) -> Iterator[Layer]:
    for name in JSON_NAMES:
        yield from _file(reader, os.path.join(folder, name), project_folder)
    if reader.exists(folder):
        from skillyard.hosts.opencode_v2.documents import read_folder

        yield from read_folder(reader, folder, project_folder)
        yield Layer(extensions=list(common.code_files(reader, folder, project_folder, "plugin")))


def read_header(data: bytes, path: str) -> Header:
    if data in (b"", b"\xef\xbb\xbf"):
        raise FileError("file_empty", "the file is empty", help="write the skill, or delete it")
    fields = skills.require_mapping(skills.parse_head(data, keep_bom=False))
    name = skills.text_field(fields, "name")
    description = skills.text_field(fields, "description")
    folder, file = os.path.split(path)
    id = os.path.basename(folder) if file == SKILL_FILE else file.removesuffix(".md")
    if description is not None:
        hidden = _opted_out(fields)
    else:
        hidden = skills.NO_DESCRIPTION if fields else no_frontmatter(data).message
    return Header(id, id if name is None else name, description, hidden)


def _opted_out(fields: Map) -> str | None:
    autoinvoke = _switch(fields.section("metadata"), "opencode/autoinvoke")
    if autoinvoke is not None:
        return None if autoinvoke else "`opencode/autoinvoke` is off"
    is_off = _switch(fields, "disable-model-invocation")
    return "`disable-model-invocation` is on" if is_off else None


def _switch(fields: Map, key: str) -> bool | None:
    return _SWITCH_WORDS.get(str(fields[key]).strip().lower()) if key in fields else None


def catalog_entry(id: str, name: str, description: str, location: str) -> str:
    return (
        f"  <skill>\n    <id>{id}</id>\n    <name>{name}</name>\n"
        f"    <description>{description}</description>\n  </skill>\n"
    )


HOST = Host(
    id="opencode-v2",
    title="OpenCode v2",
    configure=configure,
    read_header=read_header,
    read_body=skills.read_body,
    catalog_entry=catalog_entry,
    control="skillyard.hosts.opencode_v2.control",
    catalog_frame=433,
    own_skills=".opencode/skills",
    body_limit=(2_000, 51_200),
    shares_config_with=["opencode-v1"],
    commands=CommandStyle(("init", "review", "goal"), includes_errors=True, shell_action="shell"),
    plugin_style={"prefersSetup": True, "renamed": common.V2_NAMES},
    builtins=[
        Builtin("opencode", "How OpenCode itself works and is configured.", 139),
        Builtin("report", "How to report a bug in OpenCode.", 61),
        Builtin("browser", "How to drive the desktop app's browser.", 74),
    ],
    sends_empty_instructions=True,
)
