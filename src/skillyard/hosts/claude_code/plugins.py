"""Every plugin that Claude Code knows of, in the order in which it loads them."""

import os
from collections.abc import Iterator, Sequence

from skillyard.errors import Place
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.manifest import Bundle, as_list, with_manifest
from skillyard.hosts.claude_code.marketplaces import SWITCHED_OFF, UNTRUSTED, Marketplaces
from skillyard.records.offers import Cause, Offer

_NOT_HERE = "the host takes a project's plugins from the working folder's `.claude/skills` only"


def bundles(config: Config, standing: Sequence[tuple[str, str | None]]) -> list[Bundle]:
    """`standing` has each plugin in a skills folder, strongest first, with its project folder."""
    named = list(_named_by_variable(config))
    installed = [_unless_taken(bundle, named) for bundle in Marketplaces(config).bundles()]
    found = [*named, *installed]
    for folder, project_folder in standing:
        found.append(_unless_taken(_standing(config, folder, project_folder), found))
    return _with_dependencies(found)


def _named_by_variable(config: Config) -> Iterator[Bundle]:
    environment = config.layout.environment
    for entry in filter(None, config.variable("CLAUDE_CODE_PLUGIN_DIRS").split(os.pathsep)):
        folder = environment.resolve(entry)
        if config.reader.exists(folder):
            bundle = Bundle(f"{os.path.basename(folder)}@inline", "session", folder=folder)
            project_folder = environment.project_folder_of(folder, entry)
            yield _switched(bundle._replace(project_folder=project_folder), config)


def _standing(config: Config, folder: str, project_folder: str | None) -> Bundle:
    layout = config.layout
    id = f"{os.path.basename(folder)}@skills-dir"
    scope = "project" if project_folder else "user"
    bundle = _switched(Bundle(id, scope, folder=folder, project_folder=project_folder), config)
    if not (project_folder and bundle.is_on):
        return bundle
    if project_folder != layout.environment.cwd:
        cause = Cause(_NOT_HERE, help=f"start it in {project_folder}")
        return bundle._replace(offer=Offer.off(cause))
    return bundle if layout.is_trusted else bundle._replace(offer=Offer.off(Cause(UNTRUSTED)))


def _switched(bundle: Bundle, config: Config) -> Bundle:
    """A plugin of no marketplace has its manifest's name, and is on unless something says no."""
    bundle = with_manifest(bundle, config.reader)
    id = f"{bundle.name}@{bundle.marketplace}"
    switches = config.settings.section("enabledPlugins")
    bundle = bundle._replace(id=id, enabled_by=switches.place(id))
    if switches.get(id) is False:
        return bundle._replace(offer=Offer.off(Cause(SWITCHED_OFF, bundle.enabled_by)))
    if id not in switches and bundle.declared.get("defaultEnabled") is False:
        help = f"run `claude plugin enable {id}`"
        cause = Cause(
            "its manifest sets `defaultEnabled` to false", Place(bundle.manifest_path), help
        )
        return bundle._replace(offer=Offer.off(cause))
    return bundle


def _unless_taken(bundle: Bundle, stronger: Sequence[Bundle]) -> Bundle:
    for other in stronger:
        if other.name == bundle.name and (other.id == bundle.id or (other.is_on and bundle.is_on)):
            return bundle._replace(offer=Offer.shadowed(Place(other.manifest_path)))
    return bundle


def _with_dependencies(found: list[Bundle]) -> list[Bundle]:
    """Dropping a plugin for a dependency may drop another in turn."""
    while True:
        on = {bundle.id for bundle in found if bundle.is_on}
        found = [_unless_lacking(bundle, on) for bundle in found]
        if on == {bundle.id for bundle in found if bundle.is_on}:
            return found


def _unless_lacking(bundle: Bundle, on: set[str]) -> Bundle:
    for dependency in as_list(bundle.declared.get("dependencies")):
        name = dependency
        if isinstance(dependency, dict):
            name = f"{dependency['name']}@{dependency.get('marketplace', '')}".removesuffix("@")
        # A version may follow, as in `kit@market@^1.2`.
        name = name.partition("@^")[0]
        id = name if "@" in name else f"{name}@{bundle.marketplace}"
        # A plugin of no marketplace takes a dependency from any.
        is_loose = bundle.entry_path is None and any(o.startswith(f"{name}@") for o in on)
        if id not in on and not is_loose:
            help = "install and enable that plugin"
            return bundle.dropped(f"it depends on `{id}`, which is not loaded", help)
    return bundle
