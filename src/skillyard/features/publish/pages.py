"""What people read of a site: the list, and a page for each skill and for each of its files."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import partial
from importlib.resources import files as resources
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from skillyard import limits
from skillyard.errors import Diagnostic
from skillyard.features.publish import addresses
from skillyard.features.publish.gathering import Skill
from skillyard.features.publish.indexes import archive_path, common_mask
from skillyard.features.publish.profiles import Profile, split
from skillyard.features.publish.prose import Targets, rendered
from skillyard.formats.bundle import Bundle, File
from skillyard.formats.printable import printable_block, short_hash
from skillyard.records.skills import SKILL_FILE
from skillyard.system.paths import relative

_TEMPLATES = ("front.html", "skill.html", "file.html", "licence.html")


class Finding(NamedTuple):
    """`file` is the finding's path among its skill's files."""

    file: str
    found: Diagnostic


class Pages:
    """`file_names` are those of each skill.

    `address` is the site's own. Without one, a script in each page fills it in.
    """

    def __init__(self, file_names: Mapping[str, Container[str]], title: str, address: str) -> None:
        self._file_names = file_names
        self._title = title
        self._address = address
        jinja = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            finalize=_visible,
        )
        jinja.globals |= {"site_title": title, "address": address}
        jinja.filters |= {
            "archive_path": archive_path,
            "file_page": addresses.file_page,
            "skill_page": addresses.skill_page,
            "short_hash": short_hash,
            "number": "{:,}".format,
            "with_code": _with_code,
        }
        # They are compiled here once, and not in each forked worker.
        self._templates = {name: jinja.get_template(name) for name in _TEMPLATES}

    def __reduce__(self) -> tuple[Any, ...]:
        """A compiled template cannot be pickled."""
        return Pages, (self._file_names, self._title, self._address)

    def front(self, skills: Sequence[Skill], profiles: Mapping[str, Profile]) -> Bundle:
        """The list, with the styles and scripts of every page."""
        assets = resources(__package__).joinpath("assets").iterdir()
        files = {f"{addresses.CATALOG}/{asset.name}": File(asset.read_bytes()) for asset in assets}
        entries = [(skill, profiles[skill.name]) for skill in skills]
        mask = common_mask(skill.files[SKILL_FILE] for skill in skills)
        files[addresses.FRONT_PAGE] = self._page("front.html", mask, top="", entries=entries)
        return files

    def of_skill(self, skill: Skill, profile: Profile, digest: str) -> Bundle:
        """`digest` is that of its archive."""
        findings = list(_findings(skill, profile))
        targets = Targets(partial(self._page_at, skill), partial(_picture_at, skill))
        page = partial(self._page, top=addresses.UP_TO_TOP, skill=skill)
        pages = {}
        for path, file in skill.files.items():
            text = _text_of(file)
            is_prose = path.lower().endswith((".md", ".markdown", ".mdx")) and path != SKILL_FILE
            pages[addresses.file_page(path)] = page(
                "file.html",
                file.mask & skill.files[SKILL_FILE].mask,
                path=path,
                file=file,
                findings=[finding for finding in findings if finding.file == path],
                picture=targets.picture(path),
                prose=_prose(text, path, targets) if text and is_prose else None,
                source=None if text is None else _numbered(text[: limits.PAGE_CHARS]),
                is_cut=len(text or "") > limits.PAGE_CHARS,
            )
        if inherited := skill.licence.inherited:
            text = (_text_of(inherited) or "")[: limits.PAGE_CHARS]
            mask = inherited.mask & skill.files[SKILL_FILE].mask
            pages["licence.html"] = page("licence.html", mask, text=text)
        main = _text_of(skill.files[SKILL_FILE]) or ""
        pages[addresses.FRONT_PAGE] = page(
            "skill.html",
            common_mask(filter(None, [*skill.files.values(), skill.licence.inherited])),
            profile=profile,
            findings=findings,
            digest=digest,
            prose=_prose(main, SKILL_FILE, targets),
            is_cut=len(main) > limits.PAGE_CHARS,
        )
        return {f"{addresses.CATALOG}/{skill.name}/{name}": file for name, file in pages.items()}

    def _page(self, template: str, mask: int, **values: Any) -> File:
        html = self._templates[template].render(values)
        return File(html.encode(errors="replace"), mask=mask)

    def _page_at(self, skill: Skill, path: str) -> str | None:
        """The page of a file of this skill or, by `../NAME/`, of another one."""
        name = skill.name
        folder = ""
        if outside := re.fullmatch(r"\.\./(?P<name>[^/]+)/?(?P<path>.*)", path):
            name = outside["name"]
            if name not in (skill.name, *skill.related):
                return None
            folder = f"../{name}/"
            path = outside["path"] or SKILL_FILE
        if path not in self._file_names[name]:
            return None
        return folder + (addresses.FRONT_PAGE if path == SKILL_FILE else addresses.file_page(path))


def _findings(skill: Skill, profile: Profile) -> Iterator[Finding]:
    """The errors come first. No path of the publisher's machine is shown."""
    for found in sorted(profile.findings, key=lambda found: found.severity != "error"):
        path = relative(found.path, skill.folder) if found.path else ""
        yield Finding(path if path in skill.files else SKILL_FILE, found)


def _picture_at(skill: Skill, path: str) -> str | None:
    return addresses.picture(skill.name, path) if path in skill.files else None


def _text_of(file: File) -> str | None:
    return None if b"\0" in file.data else file.data.decode("utf-8-sig", "replace")


def _prose(text: str, path: str, targets: Targets) -> Markup:
    _, body = split(text)
    return rendered(body[: limits.PAGE_CHARS], path, targets)


def _numbered(text: str) -> Markup:
    """Each line with an id, for a finding to link to. A template's loop is ten times as slow."""
    lines = str(escape(printable_block(text))).removesuffix("\n").split("\n")
    spans = (f'<span id="L{number}">{line}\n</span>' for number, line in enumerate(lines, start=1))
    return Markup("".join(spans))


def _with_code(message: str) -> Markup:
    """A message of ours, with what it has in backticks set as code."""
    html = str(escape(printable_block(message)))
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", html))


def _visible(value: object) -> object:
    """A control character could hide text from a reader, or turn it round."""
    return printable_block(value) if type(value) is str else value
