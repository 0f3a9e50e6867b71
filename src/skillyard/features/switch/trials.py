"""Trials: edits that are judged by a host's view of them before they join the change."""

from collections.abc import Mapping
from typing import NamedTuple

from skillyard.core.host import Host
from skillyard.core.view import View
from skillyard.features.switch.ledger import Ledger, Redact
from skillyard.records.editing import Draft

# The files that a trial changes, by path.
Trial = Mapping[str, Draft]
_Texts = tuple[tuple[str, str | None], ...]


class _Key(NamedTuple):
    host: str
    is_neutral: bool
    revision: int
    texts: _Texts


class TrialViews:
    """Builds each view once, since a pattern may try out hundreds of edits."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._change = ledger.change
        self._views: dict[_Key, View] = {}

    def get(self, host: Host, trial: Trial, *, is_neutral: bool) -> View:
        key = _Key(host.id, is_neutral, self._change.revision, _texts(trial))
        if key not in self._views:
            # The disk is quicker to read than an overlay, even an empty one.
            environment = self._change.environment
            if trial or self._change.edits:
                environment = self._change.after(dict(key.texts))
            self._views[key] = View(host, environment.neutral if is_neutral else environment)
        return self._views[key]

    def write(self, trial: Trial, redact: Redact) -> None:
        """Add the trial to the change. The views of that trial are then those of the change."""
        tried = (self._change.revision, _texts(trial))
        for draft in trial.values():
            self._ledger.write(draft, redact)
        self._views = {
            key._replace(revision=self._change.revision, texts=()): view
            for key, view in self._views.items()
            if (key.revision, key.texts) == tried
        }


def _texts(trial: Trial) -> _Texts:
    return tuple((path, draft.text) for path, draft in trial.items())
