"""Tells a misspelt name from one that belongs to another host."""

from collections.abc import Collection

_SLIP_LIKENESS = 0.85


def meant(word: str, known: Collection[str]) -> str | None:
    name = nearest(word, known)
    return name and f"did you mean `{name}`?"


def nearest(word: str, known: Collection[str]) -> str | None:
    """Only a slip counts. `Setup` is another host's event, and its hook must not run on `Stop`."""
    from difflib import get_close_matches

    # Of two names that differ only in case, offer the one that starts as the word does.
    ranked = sorted(known, key=lambda name: name[:1] == word[:1])
    by_folded = {name.casefold(): name for name in ranked}
    near = get_close_matches(word.casefold(), by_folded, n=1, cutoff=_SLIP_LIKENESS)
    return by_folded[near[0]] if near else None
