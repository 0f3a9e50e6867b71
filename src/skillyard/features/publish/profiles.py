"""All that the site says about a skill, besides its text."""

import os
from typing import NamedTuple

from skillyard.errors import Diagnostic, FileError
from skillyard.features.audit.auditing import audit_files
from skillyard.features.publish.gathering import Skill
from skillyard.features.share.host_support import Support, support_in
from skillyard.formats import frontmatter
from skillyard.formats.bundle import short_version
from skillyard.formats.tree import Map
from skillyard.hosts import CHECKED_HOSTS, get_host
from skillyard.records.skills import SKILL_FILE
from skillyard.records.tokens import estimate_tokens


class Profile(NamedTuple):
    """`version` is of its files, and `own_version` is what its author calls it."""

    version: str
    own_version: str | None
    compatibility: str | None
    loaded_tokens: int
    hosts: tuple[Support, ...]
    inventory: dict[str, list[str]]
    findings: tuple[Diagnostic, ...]

    @property
    def request_tokens(self) -> list[int]:
        """What it adds to every request, in each host that lists it, the least first."""
        return sorted(host.tokens for host in self.hosts if host.state == "listed")

    def count_of(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self.findings)


def profile_of(skill: Skill) -> Profile:
    """No finding is left out, since the publisher's preferences do not speak for a reader."""
    files = {os.path.join(skill.folder, name): file.data for name, file in skill.files.items()}
    audited = audit_files(skill.name, skill.folder, files, lambda found: True)
    fields, body = split(skill.files[SKILL_FILE].data.decode("utf-8-sig", "replace"))
    return Profile(
        version=short_version(skill.files),
        own_version=_text(fields.section("metadata"), "version") or _text(fields, "version"),
        compatibility=_text(fields, "compatibility"),
        loaded_tokens=estimate_tokens(body),
        hosts=tuple(support_in(get_host(id), skill.name, skill.files) for id in CHECKED_HOSTS),
        inventory=audited.inventory,
        findings=audited.findings,
    )


def split(text: str) -> tuple[Map, str]:
    """Its frontmatter and its body. What only looks like frontmatter is part of the body."""
    try:
        document = frontmatter.parse(text)
    except FileError:
        return Map(), text
    return document.fields, document.body if document.fields else text


def _text(fields: Map, key: str) -> str | None:
    """A number is left out: the parser has turned `1.10` into 1.1."""
    value = fields.get(key)
    return value if isinstance(value, str) else None
