"""The user's own settings for Skillyard. No project or skill has a say in them."""

import os
import tomllib
from typing import NamedTuple

from skillyard.errors import FileError, Place
from skillyard.formats.shapes import POSITIVE, TEXTS, faults, record
from skillyard.formats.tree import from_plain
from skillyard.system.environment import Environment
from skillyard.system.files import read_text

_SHAPE = record(ignore=TEXTS, pin=TEXTS, catalog_tokens=POSITIVE)


class Preferences(NamedTuple):
    ignore: tuple[str, ...] = ()
    pin: tuple[str, ...] = ()
    catalog_tokens: int = 8_000


def read_preferences(environment: Environment) -> Preferences:
    path = environment.xdg_folder("CONFIG", "skillyard", "config.toml")
    if not os.path.exists(path):
        return Preferences()
    try:
        settings = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise FileError("toml_invalid", str(error), Place(path)) from None
    for key in settings.keys() - _SHAPE.fields.keys():
        help = f"the settings are {', '.join(_SHAPE.fields)}"
        raise FileError("setting_unknown", f"there is no setting `{key}`", Place(path), help)
    for fault in faults(from_plain(settings, Place(path)), _SHAPE, Place(path)):
        raise fault
    return Preferences(**settings)
