"""The user's own settings for Skillyard. No project or skill has a say in them."""

from typing import NamedTuple

from skillyard.errors import FileError, Place
from skillyard.formats.shapes import POSITIVE, TEXTS, faults, record
from skillyard.formats.toml import parse_placed_toml
from skillyard.system.environment import Environment

_SHAPE = record(ignore=TEXTS, pin=TEXTS, catalog_tokens=POSITIVE)


class Preferences(NamedTuple):
    ignore: tuple[str, ...] = ()
    pin: tuple[str, ...] = ()
    catalog_tokens: int = 8_000


def read_preferences(environment: Environment) -> Preferences:
    path = environment.xdg_folder("CONFIG", "skillyard", "config.toml")
    if not environment.files.exists(path):
        return Preferences()
    settings = parse_placed_toml(environment.files.text(path), path)
    for key in settings:
        if key not in _SHAPE.fields:
            help = f"the settings are {', '.join(_SHAPE.fields)}"
            raise FileError(
                "setting_unknown", f"there is no setting `{key}`", settings.place(key), help
            )
    if errors := faults(settings, _SHAPE, Place(path)):
        raise errors[0]
    return Preferences(**settings)
