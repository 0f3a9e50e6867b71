"""Where a site's pages lie, and how its own address is written in a command."""

import re
from hashlib import sha256
from urllib.parse import quote, urlsplit

from skillyard.errors import UsageError
from skillyard.formats.index import LOOSE_FOLDER

# All but the front page are in here. A skill's name has no dot, so it cannot meet an asset's.
CATALOG = "catalog"
FRONT_PAGE = "index.html"
# From a skill's folder of pages to the top of the site.
UP_TO_TOP = "../../"
_SLUG_CHARS = 60
_SERVER = r"(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?"
# A browser only draws these. SVG is not among them, since in a tab of its own it is a page.
_PICTURE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif")


def skill_page(name: str) -> str:
    """It ends with its file's name, since `file://` does not look for one."""
    return f"{CATALOG}/{name}/{FRONT_PAGE}"


def file_page(path: str) -> str:
    """The name of the page that shows a skill's file, beside that skill's own page.

    It keeps no dot of the path, since some servers would run `x.php.html` or hide `.x.html`.
    """
    slug = re.sub(r"[^a-z0-9]+", "-", path.lower())[-_SLUG_CHARS:].strip("-")
    return f"{slug or 'file'}-{sha256(path.encode()).hexdigest()[:8]}.html"


def picture(skill: str, path: str) -> str | None:
    """From a skill's page, the address of one of its files, if that is safe to show as it is."""
    if not path.lower().endswith(_PICTURE_ENDINGS):
        return None
    return f"{UP_TO_TOP}{LOOSE_FOLDER}/{skill}/{quote(path)}"


def site_address(url: str) -> str:
    """With no character that a shell or JSON would take for its own between double quotes."""
    help = "give the address of the site's front page, as in https://example.com/skills"
    invalid = UsageError("--url is not a plain http or https address", help=help)
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        raise invalid from None
    # A login or a query may be a secret, and every page would show it.
    is_plain = re.fullmatch(_SERVER, parts.netloc) and not (parts.query or parts.fragment)
    if parts.scheme not in ("http", "https") or not is_plain:
        raise invalid
    path = quote(parts.path.removesuffix(FRONT_PAGE).rstrip("/"), safe="/%")
    return f"{parts.scheme}://{parts.netloc}{path}"
