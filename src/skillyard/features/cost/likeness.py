"""Finds descriptions that say nearly the same, without comparing every pair.

Skills that were written from one template share most of their words too. So the words in which
two descriptions differ must not be the ones that say what each is about.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

_MIN_SIMILARITY = 0.8
_MAX_CANDIDATES_PER_WORD = 20
# A shorter description, such as "TODO", says too little to be repeated.
_MIN_WORDS = 4
# This many skills that each fill a blank in their own way show a template.
_FAMILY_SIZE = 3
# This many names with the very same description show a placeholder.
_PLACEHOLDER_NAMES = 4
_WORD = r"[^\W_]+[+#]*"  # review, 21risk, C#
_FIRST_LETTER = r"(?:^|[.!?:]\s+)\w"


class _Text(NamedTuple):
    id: str
    name: tuple[str, ...]
    wording: str
    words: frozenset[str]
    # The words that are in its name, or are written as the name of a product is.
    subjects: frozenset[str]


def near_duplicates(descriptions: Mapping[str, str]) -> list[list[str]]:
    """Groups of ids whose descriptions say what the first one's says."""
    texts = (_text(id, description) for id, description in descriptions.items())
    similar = _similar_groups([text for text in texts if len(text.words) >= _MIN_WORDS])
    return [[text.id for text in found] for group in similar for found in _duplicates(group)]


def _text(id: str, description: str) -> _Text:
    name = tuple(re.findall(_WORD, id.rpartition(":")[2].lower()))
    written = re.findall(_WORD, re.sub(_FIRST_LETTER, lambda first: first[0].lower(), description))
    words = frozenset(map(str.lower, written))
    products = {word.lower() for word in written if not (word.isalpha() and word == word.lower())}
    return _Text(id, name, " ".join(written).lower(), words, words.intersection(name) | products)


def _similar_groups(texts: list[_Text]) -> list[list[_Text]]:
    """Each text in a group shares four fifths of its words with the first."""
    frequency = Counter(word for text in texts for word in text.words)
    # A group is known by its first id, and is looked up by that description's rarest words.
    groups: dict[str, list[_Text]] = {}
    groups_by_word: dict[str, list[str]] = defaultdict(list)
    for text in texts:
        rarest = _rarest_words(text.words, frequency)
        for first_id in _candidates(rarest, groups_by_word):
            if _share_most_words(text, groups[first_id][0]):
                groups[first_id].append(text)
                break
        else:
            groups[text.id] = [text]
            for word in rarest:
                groups_by_word[word].append(text.id)
    return [group for group in groups.values() if len(group) > 1]


def _duplicates(group: list[_Text]) -> Iterator[list[_Text]]:
    """The real duplicates among texts that share most of their words."""
    is_family = _is_family(group)
    by_meaning: dict[str | frozenset[str], list[_Text]] = defaultdict(list)
    subjects = frozenset[str]().union(*(text.subjects for text in group))
    for text in group:
        by_meaning[text.wording if is_family else text.words & subjects].append(text)
    for first, *others in by_meaning.values():
        if len({text.name for text in (first, *others)}) >= _PLACEHOLDER_NAMES:
            continue
        if copies := [text for text in others if not _are_editions(first.name, text.name)]:
            yield [first, *copies]


def _is_family(group: list[_Text]) -> bool:
    wordings = {text.words for text in group}
    frequency = Counter(word for words in wordings for word in words)
    with_own_word = [words for words in wordings if any(frequency[word] == 1 for word in words)]
    return len(with_own_word) >= _FAMILY_SIZE


def _are_editions(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Whether two names follow one pattern, as `aws-cost-report` and `gcp-cost-report` do."""
    shared = set(first) & set(second)
    return len(shared) > 1 and shared < set(first) and shared < set(second)


def _rarest_words(words: frozenset[str], frequency: Counter[str]) -> list[str]:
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


def _share_most_words(first: _Text, second: _Text) -> bool:
    shared = len(first.words & second.words)
    in_either = len(first.words) + len(second.words) - shared
    return shared >= _MIN_SIMILARITY * in_either
