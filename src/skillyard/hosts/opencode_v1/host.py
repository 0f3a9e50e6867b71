"""OpenCode v1, as recorded from 1.19.5."""

from functools import partial

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Builtin, Header, Host, Setup, Source
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.formats.loose_yaml import no_frontmatter
from skillyard.formats.tree import shown
from skillyard.hosts.opencode import common, skills
from skillyard.hosts.opencode.providers import providers_in
from skillyard.hosts.opencode_v1.agents import read_agents
from skillyard.hosts.opencode_v1.config import Layers
from skillyard.hosts.opencode_v1.layout import OWN, Dialect, Layout
from skillyard.records.commands import CommandStyle


def configure(reader: ConfigReader, dialect: Dialect) -> Setup:
    layout = Layout(reader, dialect)
    layers = Layers(layout)
    config = layers.amended()
    skills = config.section("skills")
    agents = read_agents(reader, config, layers.written)
    wanted = config.get("default_agent"), config.place("default_agent")
    paths = common.sources(reader, skills.listed("paths"))
    common.note_unknowns(reader, layers.extensions)

    def instructions(notes: list[Diagnostic]) -> list[Source]:
        from skillyard.hosts.opencode_v1.instructions import pick

        return pick(layout, common.sources(reader, config.listed("instructions")), notes)

    return Setup(
        roots=[*layout.skill_roots(), *(common.named_root(reader, path, OWN) for path in paths)],
        agents=agents,
        default_agent=common.default_agent(reader, agents, *wanted),
        instructions=instructions,
        catalogs=[
            common.catalog(
                url, OWN, reader.environment.xdg_folder("CACHE", dialect.names[-1], "skills")
            )
            for url in common.sources(reader, skills.listed("urls"))
        ],
        commands={
            shown(name): common.command_of(reader, fields)
            for name, fields in config.section("command").items()
        },
        extensions=layers.extensions,
        nested_instructions=layout.instruction_names,
        model=common.model_name(config.get("model")),
        command_folders=common.command_folders(reader.environment, layout.global_folders[-1]),
        providers=providers_in(config),
    )


def read_header(data: bytes, path: str) -> Header:
    fields = skills.require_mapping(skills.parse_head(data, keep_bom=True))
    name = skills.text_field(fields, "name")
    description = skills.text_field(fields, "description")
    if name is None:
        if fields:
            raise FileError("name_missing", "there is no `name`", Place(path, 1), "add `name: ...`")
        raise no_frontmatter(data)
    return Header(name, name, description, skills.NO_DESCRIPTION if description is None else None)


def catalog_entry(id: str, name: str, description: str, location: str) -> str:
    return (
        f"  <skill>\n    <name>{name}</name>\n    <description>{description}</description>\n"
        f"    <location>{location}</location>\n  </skill>\n"
    )


HOST = Host(
    id="opencode-v1",
    title="OpenCode v1",
    configure=partial(configure, dialect=Dialect()),
    read_header=read_header,
    read_body=skills.read_body,
    catalog_entry=catalog_entry,
    control="skillyard.hosts.opencode_v1.control",
    catalog_frame=185,
    own_skills=".opencode/skills",
    body_limit=(2_000, 51_200),
    commands=CommandStyle(
        ("init", "review"),
        includes_skills=True,
        position_pattern=r"\d+",
        attaches_files=True,
        trims_output=True,
    ),
    plugin_style={"prefersSetup": False, "renamed": common.V2_NAMES},
    builtins=[Builtin("customize-opencode", "How to edit OpenCode's own configuration.", 130)],
    collisions="race",
)
