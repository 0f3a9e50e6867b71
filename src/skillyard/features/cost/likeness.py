"""Finds descriptions that say nearly the same, without comparing every pair."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

_MIN_SIMILARITY = 0.8
_MAX_CANDIDATES_PER_WORD = 20


def near_duplicates(descriptions: Mapping[str, str]) -> list[list[str]]:
    """Groups of ids whose descriptions share four fifths of their words with the first one's."""
    words_of = {id: set(re.findall(r"\w+", text.lower())) for id, text in descriptions.items()}
    frequency = Counter(word for words in words_of.values() for word in words)
    # A group is known by its first id, and is looked up by that description's rarest words.
    groups: dict[str, list[str]] = {}
    groups_by_word: dict[str, list[str]] = defaultdict(list)
    for id, words in words_of.items():
        rarest = _rarest_words(words, frequency)
        for first_id in _candidates(rarest, groups_by_word):
            if _are_alike(words, words_of[first_id]):
                groups[first_id].append(id)
                break
        else:
            groups[id] = [id]
            for word in rarest:
                groups_by_word[word].append(id)
    return [group for group in groups.values() if len(group) > 1]


def _rarest_words(words: set[str], frequency: Counter[str]) -> list[str]:
    """More words than a near duplicate can lack, so that it must share one of them."""
    may_differ = int(len(words) * (1 - _MIN_SIMILARITY))
    by_rarity = sorted(words, key=lambda word: (frequency[word], word))
    return by_rarity[: may_differ + 2]  # One more would do, were it not for rounding.


def _candidates(words: list[str], groups_by_word: dict[str, list[str]]) -> list[str]:
    """The latest groups under each of the words, without repeats."""
    ids = []
    for word in words:
        ids += groups_by_word[word][-_MAX_CANDIDATES_PER_WORD:]
    return list(dict.fromkeys(ids))


def _are_alike(first: set[str], second: set[str]) -> bool:
    shared = len(first & second)
    in_either = len(first) + len(second) - shared
    return shared >= _MIN_SIMILARITY * in_either
