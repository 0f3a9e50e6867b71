"""What a source offers, described for someone who picks among it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from skillyard.core.lock_keys import Key, kind_of
from skillyard.features.share.discovery import fields_in
from skillyard.features.share.host_support import support_in
from skillyard.features.share.installation import Installation
from skillyard.features.share.offer import Offer
from skillyard.features.share.records import Choice
from skillyard.features.share.review import server_summary
from skillyard.formats.bundle import File
from skillyard.formats.secrets import masked
from skillyard.records.tokens import estimate_tokens

if TYPE_CHECKING:
    from skillyard.features.audit.auditing import Audited


def choice_of(
    work: Installation, offer: Offer, key: str, audits: "Mapping[str, Audited]"
) -> Choice:
    slot = work.installed.slot(key)
    parts = Key.of(key)
    kind = kind_of(key)
    main = offer.versions[key].files.get(slot.main, File(b""))
    text = main.data.decode(errors="replace")
    description = masked(text) if parts.is_value else str(fields_in(main).get("description", ""))
    if kind == "mcp":
        description = server_summary(offer.versions[key].files)
    tokens: int | None = 0
    if kind == "skill":
        tokens = support_in(work.workspace.host, parts.name, offer.versions[key].files).tokens
    elif kind == "agent":
        tokens = estimate_tokens(f"- {parts.name}: {description}")
    elif kind == "instruction":
        tokens = estimate_tokens(text)
    elif kind in ("mcp", "plugin"):
        tokens = None
    return Choice(
        name=key,
        kind=kind,
        description=" ".join(description.split()),
        tokens=tokens,
        loaded_tokens=estimate_tokens(text),
        audit=audits[key],
        needs=tuple(other for other in offer.with_needs([key]) if other != key),
    )
