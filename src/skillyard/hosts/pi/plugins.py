"""pi's packages and extensions as items. An extension's code can add anything to a request."""

from collections.abc import Iterator, Sequence

from skillyard.errors import NOWHERE, Place
from skillyard.formats.tree import Map
from skillyard.formats.urls import without_secrets
from skillyard.hosts.pi import resources
from skillyard.hosts.pi.config import DISTRUST, RESOURCE_TYPES
from skillyard.hosts.pi.origins import Origins
from skillyard.hosts.pi.packages import Package, name_of
from skillyard.hosts.pi.resources import Resource
from skillyard.records.items import Item, Plugin, Run, Setting
from skillyard.records.offers import Cause, Offer

_RUNS_CODE = Offer(entry=None, cause=Cause("its code can add tools, skills or text"))
NOT_INSTALLED = "it is not installed, and pi fetches it as it starts"
# What a project's entry that adjusts a package writes for each type, to turn all of it off.
EVERYTHING_OFF = ["!*"]


def plugin_items(origins: Origins) -> Iterator[Item]:
    extensions = resources.extensions(origins)
    adjustments = {each.source.identity: each for each in origins.packages if each.adjusts}
    for package in origins.packages:
        if package.adjusts:
            yield _adjustment_item(package)
            continue
        own = [each for each in extensions if _is_part(each, package)]
        adjustment = adjustments.get(package.source.identity)
        yield _package_item(package, own, _offer(package, adjustment, own, origins))
    taken = {package.id for package in origins.packages}
    for extension in extensions:
        if extension.origin.package is None:
            # The host loads every one of them, whatever their names.
            name = name_of(extension.path)
            yield _extension_item(extension.path if name in taken else name, extension)
            taken.add(name)


def _is_part(extension: Resource, package: Package) -> bool:
    holder = extension.origin.package
    return holder is not None and not package.shadowed_by and holder.source == package.source


def _offer(
    package: Package, adjustment: Package | None, own: Sequence[Resource], origins: Origins
) -> Offer:
    if package.shadowed_by:
        return Offer.shadowed(package.shadowed_by)
    if not package.layer.is_read:
        return Offer.off(DISTRUST)
    if not package.is_installed and package.source.is_local:
        help = "correct the path, which starts at the folder of the settings file"
        return Offer.dropped(
            Cause(f"there is nothing at {package.source.path}", package.place, help)
        )
    if not origins.is_bare(package) and (place := _switched_off_at(package, adjustment)):
        return Offer.off(Cause("its entry leaves out all that it has", place))
    if not package.is_installed:
        help = "start `pi` once, with a network"
        return Offer(entry=None, cause=Cause(NOT_INSTALLED, help=help))
    return _RUNS_CODE if any(not extension.off for extension in own) else Offer()


def _switched_off_at(package: Package, adjustment: Package | None) -> Place | None:
    """The host has no switch for a whole package, only a list for each type of resource."""
    if adjustment:
        lists = [(adjustment.filters or Map()).get(type) for type in RESOURCE_TYPES]
        if all(each == EVERYTHING_OFF for each in lists):
            return adjustment.place
        if any(lists):
            return None
    lists = [(package.filters or Map()).get(type) for type in RESOURCE_TYPES]
    is_off = not any(lists) if package.is_delta else all(each == [] for each in lists)
    return package.place if is_off else None


def _package_item(package: Package, extensions: Sequence[Resource], offer: Offer) -> Item:
    source = package.source
    written = without_secrets(package.written)
    runs = [_code_run(extension.path, package.place) for extension in extensions]
    if not source.is_local:
        # The host installs it unasked, and that runs its install scripts.
        runs.insert(0, Run("plugin", written, package.place, package.written))
    version = package.manifest.get("version")
    description = package.manifest.get("description")
    record = Plugin(
        source.path if package.is_installed else written,
        options=package.filters or package.written,
        marketplace=written,
        version=version if isinstance(version, str) else None,
        scope=package.layer.scope,
        enabled_by=package.place,
    )
    is_present = package.is_installed and not package.shadowed_by
    return Item(
        "plugin",
        package.id,
        Place(source.path) if is_present else package.place,
        package.project_folder,
        record,
        files=(source.path,) if is_present else (),
        runs=tuple(runs),
        description=description if isinstance(description, str) else None,
        offer=offer,
    )


def _adjustment_item(package: Package) -> Item:
    """It can turn on code that the user has switched off."""
    run = Run("setting", f"packages ({package.id})", package.place, package.filters)
    folder = package.layer.project_folder
    return Item("setting", run.name, run.place, folder, Setting(package.filters), runs=(run,))


def _extension_item(id: str, extension: Resource) -> Item:
    path, origin, off = extension
    record = Plugin(path, scope=origin.layer.scope, enabled_by=origin.named_by or NOWHERE)
    run = _code_run(path, origin.named_by or Place(path))
    item = Item("plugin", id, Place(path), origin.project_folder, record, (path,), (run,))
    return item._replace(offer=Offer.off(off) if off else _RUNS_CODE)


def _code_run(path: str, named_by: Place) -> Run:
    return Run("plugin", path, named_by, code=path)
